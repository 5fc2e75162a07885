// Whether pods cannot all run at once, wherever they are put.
#pragma once

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// Whether none of the scope's sizes has a healthy state. False says nothing, here and below.
bool cannot_be_healthy(const ModelScope& scope);

/// For a scope of one size in which the rule is known to fail: whether, from some start, it does in every
/// run.
bool is_certain_to_fail(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
