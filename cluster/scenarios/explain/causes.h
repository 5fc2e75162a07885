// What is to blame at the end of a run that breaks a rule.
#pragma once

#include "cluster/scenarios/explain/facts.h"
#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// The most telling first. `obstacles` are those of the run's model, by their numbers.
std::vector<Blockage> causes_of(const Run& run, const ModelScope& scope,
                                const std::vector<Blockage>& obstacles);

}  // namespace trawl::cluster::scenarios
