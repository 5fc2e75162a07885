// The reference engine: what the IR means is what this does.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "model/interpreter/choices.h"
#include "model/ir/program.h"

namespace trawl::model {

enum class End : std::uint8_t { Done, Dropped, Cut, Failed, Interrupted };

/// How one path ended.
struct Outcome {
  End end = End::Done;
  /// Whether the path injected a fault, however it ended.
  bool injected = false;
  /// Where it was dropped, cut or failed.
  ir::SiteId site = 0;
  /// What the function returned, or the offending value of a failure.
  std::int64_t value = 0;
  ir::Marks marks = 0;
};

/// A constant, then one coefficient for each of `Program::unknowns`.
using LinearForm = std::span<const std::int64_t>;

enum class TimerStart : std::uint8_t { Running, Expired, Negative, EmptyRange };

/// Answers for the unknowns and the timers of a program that needs constraints. Where more than one answer
/// is possible it forks the path through the run's Choices.
class Host {
 public:
  virtual ~Host() = default;

  /// Whether `form >= 0` on this path.
  virtual bool decide(LinearForm form) = 0;
  /// Starts the timer at `offset` with `lo`, or if `hi` is not empty with any duration in lo..hi.
  /// Stopping one, by `stop()` or `restart`, is a plain store, which the host sees in the resulting state.
  virtual TimerStart start_timer(std::size_t offset, LinearForm lo, LinearForm hi) = 0;
};

/// Watches a path closely enough to tell its story.
class Narrator {
 public:
  virtual ~Narrator() = default;

  /// Hole `hole` of the coming note is `value` or, if its type is not scalar, lies at `offset` of `words`.
  /// A hole whose expression fails is not shown.
  virtual void show(const ir::Note& note, std::size_t hole, std::int64_t value, const Word* words,
                    std::size_t offset) = 0;
  virtual void note(const ir::Note& note) = 0;
  virtual void injected(std::size_t fault) = 0;
  /// The code read these bits of the state.
  virtual void read(std::size_t offset, std::size_t width) = 0;
};

/// One for each thread. A path that does not end Done leaves the state half changed, so run it on a copy.
class Interpreter {
 public:
  /// Long loops end as Interrupted once `stop` is set.
  explicit Interpreter(const ir::Program& program, const std::atomic<bool>* stop = nullptr);

  /// Runs one path of a function that may change `state`.
  Outcome run(ir::FunctionId function, std::span<const std::int64_t> arguments, Word* state,
              Choices& choices);
  /// Runs a guard, a property or an assumption. Only `step` properties need `old_state`.
  Outcome evaluate(ir::FunctionId function, std::span<const std::int64_t> arguments, const Word* state,
                   const Word* old_state = nullptr);

  void set_host(Host* host) { host_ = host; }
  void set_narrator(Narrator* narrator) { narrator_ = narrator; }
  /// Ends any path that polls more often than this as Interrupted.
  void set_poll_limit(std::uint64_t limit) { poll_limit_ = limit; }
  /// Nonzero for each of `Program::premises` that has held so far.
  [[nodiscard]] const std::vector<std::uint8_t>& premises_held() const { return premises_held_; }
  void forget_premises() { premises_held_.assign(premises_held_.size(), 0); }

 private:
  class Run;

  const ir::Program& program_;
  const std::atomic<bool>* stop_;
  std::uint64_t poll_limit_ = std::numeric_limits<std::uint64_t>::max();
  Host* host_ = nullptr;
  Narrator* narrator_ = nullptr;
  /// Nothing recurses, so each function has one fixed set of registers.
  std::vector<std::vector<std::int64_t>> registers_;
  Bits scratch_;
  std::vector<std::int64_t> forms_;
  std::vector<std::uint8_t> premises_held_;
};

}  // namespace trawl::model
