// What a caller may ask of a search. Whatever an option points to must outlive the search.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace trawl::checker {

class Checkpoints;
class Ranks;

enum class EngineChoice : std::uint8_t { Automatic, Native, Interpreter };

/// When verify/ searches a reduced form of a model that is built on the library.
enum class Reducing : std::uint8_t { Never, WhenLarge, Always };

/// When to take the Census of a search.
enum class Profiling : std::uint8_t { Never, AtALimit, Always };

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
  /// Whether to skip successors that were just seen, and guards that an index rules out. Neither changes a
  /// result.
  bool shortcuts = true;
  /// How many states are stored when it first looks for bad cycles. Without it, it looks only at the end.
  std::optional<std::uint64_t> early_cycles_from = 4096;
  /// Without it, the search ends with the level on which it finds the first violation.
  bool keep_going = false;
  /// With `keep_going`: past this many states, the search may end once each of the program's `properties` has
  /// its counterexample or its witnesses. That leaves `no_errors` and the built-in ones open.
  std::optional<std::uint64_t> ends_when_answered_past;
  /// The properties whose violation is no reason to end the search. They may be left open.
  std::vector<std::string> excused;
  /// Also find each property's Region. Implies `keep_going`.
  bool regions = false;
  /// Whether a model error ends the search even with `keep_going`.
  bool ends_at_error = false;
  /// If set, only the states that it admits are stored, and the search ends as at the limit of states. Any
  /// thread may call it. It needs `symmetry` off.
  std::function<bool(const std::uint64_t* state)> admits;
  Profiling profiling = Profiling::Never;
  Limits limits;
  /// If set, the search starts from what these hold, and saves itself there.
  Checkpoints* checkpoints = nullptr;
  /// If set, these processes share the search. All of them must ask for the same one.
  Ranks* ranks = nullptr;
  /// Called about ten times a second, never from two threads at once.
  std::function<void(const Progress&)> on_progress;
};

}  // namespace trawl::checker
