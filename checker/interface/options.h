// What a caller may ask of a search. Whatever an option points to must outlive the search.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

namespace trawl::checker {

class Checkpoints;
class Ranks;

enum class EngineChoice : std::uint8_t { Automatic, Native, Interpreter };

/// When verify/ searches a reduced form of a model that is built on the library.
enum class Reducing : std::uint8_t { Never, WhenLarge, Always };

struct Limits {
  std::optional<std::uint64_t> states;
  /// In bytes. By default, 80% of what the cgroup or the machine allows.
  std::optional<std::uint64_t> memory;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  /// Set from outside, as by a signal handler, to end the search.
  const std::atomic<bool>* interrupt = nullptr;
};

struct Progress {
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  std::uint64_t memory_bytes = 0;
};

struct SearchOptions {
  /// 0 is one for each core.
  unsigned threads = 0;
  EngineChoice engine = EngineChoice::Automatic;
  bool symmetry = true;
  Reducing reducing = Reducing::WhenLarge;
  /// Without it, the search ends with the level on which it finds the first violation.
  bool keep_going = false;
  /// Also find each property's Region. Implies `keep_going`.
  bool regions = false;
  /// Whether a model error ends the search even with `keep_going`.
  bool ends_at_error = false;
  /// If set, only the states that it admits are stored, and the search ends as at the limit of states. Any
  /// thread may call it. It needs `symmetry` off.
  std::function<bool(const std::uint64_t* state)> admits;
  Limits limits;
  /// If set, the search starts from what these hold, and saves itself there.
  Checkpoints* checkpoints = nullptr;
  /// If set, these processes share the search. All of them must ask for the same one.
  Ranks* ranks = nullptr;
  /// Called about ten times a second, never from two threads at once.
  std::function<void(const Progress&)> on_progress;
};

}  // namespace trawl::checker
