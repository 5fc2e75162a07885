// The smallest fault budgets under which each property is violated.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counterexamples/follow/roles.h"
#include "verify/check.h"

namespace trawl::verify {

struct Cause {
  /// The faults whose budget is not 0.
  std::vector<std::pair<std::string, std::int64_t>> budget;
  /// Nothing for a `reachable`.
  std::optional<counterexamples::Trace> trace;
  /// One for each step of the trace.
  std::vector<counterexamples::StepRole> roles;
};

struct Explanation {
  std::string property;
  /// Those with the fewest faults first. Each is enough, and no budget below it is.
  std::vector<Cause> causes;
  /// Unless it is empty, why there may be other causes, or smaller ones.
  std::string doubt;
};

struct ExplainReport {
  CheckReport check;
  /// One for each property that is violated.
  std::vector<Explanation> explanations;
};

/// Looks at no budget above the request's or, if that has none, at one or two faults of any kind.
/// Throws as `check` does.
ExplainReport explain(CheckRequest request);

}  // namespace trawl::verify
