// Proves rules by counting pods and places, for all of a scope's sizes at once.
#pragma once

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// Whether the rule holds at each of the scope's sizes that has a healthy state. False says nothing.
bool follows_from_counting(const ModelScope& scope);

/// False is sure, and true is not.
bool subject_may_be_preempted(const ModelScope& scope);

/// Whether a pod of the subject that is evicted from a cordoned node is sure to find another.
bool replacements_find_nodes(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
