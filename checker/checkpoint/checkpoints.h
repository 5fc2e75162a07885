// Saves a search to a file, and starts a later one from there. See docs/internals/checkpoints.md.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "checker/checkpoint/format.h"
#include "checker/interface/results.h"
#include "support/files.h"

namespace trawl::checker {

struct StateSpace;

/// The checkpoints of one search. Only the thread that runs the search calls it.
class Checkpoints {
 public:
  struct Options {
    std::string path;
    /// From the end of one save to the start of the next.
    std::chrono::nanoseconds interval{};
    bool resumes = false;
    /// The flags that shape the search, as in `Origin::settings`.
    std::string settings;
    /// Tells the user something, in one line.
    std::function<void(const std::string&)> notify;
  };

  /// Throws InputError if a search of `program` cannot be saved, if the path cannot be written, or if what
  /// should be resumed is missing, damaged, or of another model or other settings.
  Checkpoints(Options options, const ir::Program& program);

  /// Fills the empty `space` and says where the search stands; at the start, unless it resumes. If the
  /// watchdog stops this, the file stays as it is. Throws InputError.
  Position restore(StateSpace& space);

  /// How many states to expand before the next call of `reach`.
  [[nodiscard]] std::uint64_t stride() const { return stride_; }
  /// Remembers `position`, and saves it if a save is due. A failure is told, and the search goes on.
  void reach(StateSpace& space, Position position);
  /// Saves the last position, the first time that `stop` is a limit or an interrupt.
  void save_last(StateSpace& space, Stop stop);
  /// Call it when a stored state has no parent. In a resumed search the file is at fault, so it throws
  /// InputError.
  void blame_resumed_states() const;
  /// Whether `save_last` failed.
  [[nodiscard]] bool lost_work() const { return lost_work_; }

 private:
  using Clock = std::chrono::steady_clock;

  void check_path();
  void open_saved();
  [[nodiscard]] bool means_the_same(const StateSpace& space);
  void set_aside_saved();
  bool load(StateSpace& space);
  bool save(StateSpace& space);
  void write(StateSpace& space, const Position& position);
  [[noreturn]] void refuse(const std::string& reason, const std::string& hint = {}) const;

  Options options_;
  Origin origin_;
  /// The path with its links followed, and as messages show it.
  std::string target_;
  std::string name_;
  /// What is to be resumed, until it is restored.
  std::unique_ptr<MappedFile> file_;
  Checkpoint saved_;
  /// Nothing until the space is restored.
  std::optional<Position> position_;
  bool has_resumed_ = false;
  bool position_is_saved_ = false;
  bool has_ended_ = false;
  bool lost_work_ = false;
  std::uint64_t stride_ = 1;
  Clock::time_point last_reached_;
  Clock::time_point last_saved_;
};

}  // namespace trawl::checker
