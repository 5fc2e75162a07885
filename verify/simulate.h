// Random runs, for models that are too large to exhaust. They can refute a property, and never prove one.
#pragma once

#include <cstdint>
#include <optional>

#include "verify/check.h"

namespace trawl::verify {

struct SimulationOptions {
  std::uint64_t seed = 1;
  /// With neither this nor a limit of states or time, it stops after a million states.
  std::optional<std::uint64_t> runs;
  /// The most steps in one run.
  std::uint64_t depth = 1000;
  /// Whether steps that a counterexample can do without are searched for and left out.
  bool shortens = true;
};

/// The result is the same on any number of threads, unless time, memory or an interrupt ends it. Its `states`
/// counts a state each time that it is visited. Throws as `check` does.
CheckReport simulate(const CheckRequest& request, const SimulationOptions& options);

}  // namespace trawl::verify
