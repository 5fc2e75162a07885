// Searches some of a program's runs, such as every alignment of a saved one, for a violation.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

struct RunSpace {
  std::vector<AlignedMove> starts;
  std::function<std::vector<AlignedMove>(const AlignedState&)> hops;
  /// The step at which a run that loops is said to fail.
  std::size_t length = 0;
};

/// Nothing if none of the runs fails. `property` is null for `no_errors`, and the stepper has its fairness.
std::optional<Followed> any_failing_run(Stepper& stepper, const ir::Property* property, const RunSpace& runs);

}  // namespace trawl::counterexamples
