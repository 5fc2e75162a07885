// Proves the rules of a change by counting, for all of a scope's sizes at once.
#pragma once

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// As `follows_from_counting`, for Scenario::Change.
bool change_follows_from_counting(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
