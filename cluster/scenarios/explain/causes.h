// What is to blame at the end of a run that breaks a rule.
#pragma once

#include "cluster/scenarios/explain/facts.h"
#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// The most telling first. `obstacles` are those of the run's model, by their numbers.
std::vector<Cause> causes_of(const Run& run, const Scope& scope, const std::vector<Cause>& obstacles);

}  // namespace trawl::cluster::scenarios
