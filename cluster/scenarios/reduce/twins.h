// Nodes that nothing in a scope tells apart.
#pragma once

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// For each of the scope's nodes, the position of the first that is its twin.
Indices first_twins(const ModelScope& scope);

/// Keeps of each kind of node only as many as the scope's pods can tell from more.
ModelScope without_spare_twins(ModelScope scope);

}  // namespace trawl::cluster::scenarios
