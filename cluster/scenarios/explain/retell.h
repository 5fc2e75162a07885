// Tells the facts of a run in the words of kubectl, with real names.
#pragma once

#include "cluster/scenarios/explain/facts.h"
#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

counterexamples::Trace retell(const Run& run, const ModelScope& scope, const Names& names,
                              const std::vector<Blockage>& causes);

}  // namespace trawl::cluster::scenarios
