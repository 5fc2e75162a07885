// Looks for a change under which a rule that fails would pass. Nothing is suggested that was not checked.
#pragma once

#include <string>

#include "cluster/manifests/judge/blame.h"

namespace trawl::cluster {

/// Sets the finding's `fix` and `edits`, if it finds a change that brings the workload no new error.
void find_fix(const Failure& failure, const scenarios::Decider& decider, Finding& finding);

/// "passes with 4 nodes", or empty. Only the default cluster can grow.
std::string find_turn(const Failure& failure, const scenarios::Decider& decider);

}  // namespace trawl::cluster
