// Follows a saved run on a program that may have changed since.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "counterexamples/replay/run_monitor.h"
#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {

enum class Fate : std::uint8_t {
  /// Some way of taking the saved steps violates the property.
  Fails,
  /// None does, and the closest cannot take some step.
  Blocked,
  /// None does, though the steps can be taken.
  Passes,
  /// A limit or a cut kept some ways from being tried.
  Undecided,
};

struct Followed {
  Fate fate = Fate::Undecided;
  /// The saved step at which it fails or is blocked, from 1; 0 is the start.
  std::size_t step = 0;
  /// The first saved step that does something else now, or that could be taken only in another way.
  std::optional<std::size_t> differs_at;
  /// Why it does not fail, and the place of the condition that says so.
  std::string reason;
  SourceLine place;
  /// Whether that condition is the library's, and so means little to the model's author.
  bool is_plumbing = false;
  /// The reason again, if it names a step, with the number that this step has in `path`.
  std::string renumbered_reason;
  /// Whether the loop is still there, and passes for being unfair.
  bool is_unfair = false;
  /// The violation, or else the closest run as far as it goes. Nothing if it cannot start.
  std::optional<ir::Path> path;
  PathClaim claim;
};

struct FollowLimits {
  /// Outcomes of steps to look at.
  std::uint64_t outcomes = 2'000'000;
  const std::atomic<bool>* stop = nullptr;
  /// Follows only the closest run. That suits an edited run on the program that it came from, where
  /// stretching the other steps would undo the edit.
  bool only_closest = false;
};

/// `property` is null for `no_errors`. The program must not need constraints.
Followed follow(const ir::Program& program, const SavedRun& run, const ir::Property* property,
                const FollowLimits& limits);

}  // namespace trawl::counterexamples
