// Settles by counting what would be costly to search: a large workload with nothing in its way.
#pragma once

#include "cluster/scenarios/scope.h"

namespace trawl::cluster::scenarios {

/// Whether the rule must pass, for a scope of one size. False says nothing: only a model gives a finding.
bool passes_by_counting(const Scope& scope, Rule rule);

}  // namespace trawl::cluster::scenarios
