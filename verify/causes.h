// One counterexample as a cause of a violation: the faults that it takes, its race, and the steps that
// matter.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "counterexamples/follow/roles.h"
#include "counterexamples/races/races.h"
#include "verify/check.h"

namespace trawl::verify {

struct Cause {
  /// The faults whose budget is not 0.
  std::vector<std::pair<std::string, std::int64_t>> budget;
  /// It has no trace if it is a `reachable`.
  PropertyReport violation;
  /// One for each step of the trace.
  std::vector<counterexamples::StepRole> roles;
  counterexamples::RaceFindings races;
};

struct FurtherCauses {
  std::vector<Cause> causes;
  /// Unless it is empty, why there may be more.
  std::string doubt;
};

/// How often the run injects the fault.
std::int64_t times_injected(const counterexamples::SavedRun& run, const std::string& fault);

/// Experiments on a violation that has a trace. The budget is what that trace spends.
Cause cause_of(PropertyReport violation, const checker::SearchOptions& options);

/// The counterexamples that remain, one after another, as each cause is ruled out. They have the symbolic
/// values of `violation`, which has a trace, and the request's faults.
FurtherCauses further_causes(const CheckRequest& request, const PropertyReport& violation,
                             const std::vector<Cause>& known);

}  // namespace trawl::verify
