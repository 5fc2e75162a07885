// Settles by counting what would be costly to search: workloads with nothing lasting in their way.
#pragma once

#include "cluster/scenarios/scope.h"

namespace trawl::cluster::scenarios {

/// Whether the rule must pass, at each of the scope's sizes. False says nothing: only a model gives a
/// finding.
bool passes_by_counting(const Scope& scope, Rule rule);

}  // namespace trawl::cluster::scenarios
