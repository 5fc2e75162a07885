// Writes what can stand in a pod's way: the scheduler's filters, volumes, quotas and disruption budgets.
#pragma once

#include <vector>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

/// Defines `Obstacle`, `allows`, `fits`, `kubelet_admits`, `can_attach`, `tie_volumes`, `is_volume`,
/// `exceeds` and `within_quota`. Returns the members of `Obstacle`.
std::vector<NamedCause> write_limits(ModelText& model);

/// Defines `min_available`, for `Evictions`.
void write_budgets(ModelText& model);

/// Why the subject's pods may not be evicted, if a budget covers them.
std::optional<Cause> refusing_budget(const Scope& scope);

}  // namespace trawl::cluster::scenarios
