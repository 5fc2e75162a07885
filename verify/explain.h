// Why each property is violated: the smallest fault budgets under which it is, and the race in each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/causes.h"

namespace trawl::verify {

struct Explanation {
  std::string property;
  /// Those with the fewest faults first. Each is enough, and no budget below it is.
  std::vector<Cause> causes;
  /// Unless it is empty, why there may be other causes, or smaller ones.
  std::string doubt;
  /// If they were asked for, and the property has a trace.
  std::optional<FurtherCauses> further;
};

struct ExplainReport {
  CheckReport check;
  /// One for each property that is violated.
  std::vector<Explanation> explanations;
  /// Whether the model fails with no fault, and the search with one was too large to make unasked.
  bool spares_faults = false;
};

/// Looks at no budget above the request's or, if that has none, at one or two faults of any kind.
/// Throws as `check` does.
ExplainReport explain(CheckRequest request, bool looks_further);

}  // namespace trawl::verify
