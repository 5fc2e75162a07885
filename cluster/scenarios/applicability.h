// Which rules are worth a model, for a workload in a scenario.
#pragma once

#include <vector>

#include "cluster/scenarios/scope.h"

namespace trawl::cluster::scenarios {

/// Whether the rule speaks of the workload in this scenario.
bool applies(const Workload& workload, Rule rule, Scenario scenario);

/// Whether the subject has what it takes to break the rule: no drain is blocked without a budget, say.
bool can_fail(const Scope& scope, Rule rule);

/// The rules that share a model with this one. Skew has its own, since it needs to know where every pod is.
std::vector<Rule> rules_beside(const Scope& scope, Rule rule);

}  // namespace trawl::cluster::scenarios
