// Which steps of a counterexample matter, found by experiment: each in turn is left out.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {

enum class StepRole : std::uint8_t {
  /// It injects a fault.
  Fault,
  /// Without it the run does not fail.
  Needed,
  /// Without it the loop is still there, but is unfair.
  Fairness,
  /// The run fails without it too.
  Incidental,
  /// A limit or a cut ended the experiment.
  Unknown,
};

/// One for each step of `run`, which must violate `property`, or `no_errors` if that is null.
std::vector<StepRole> roles_of_steps(const ir::Program& program, const SavedRun& run,
                                     const ir::Property* property, const std::atomic<bool>* stop);

}  // namespace trawl::counterexamples
