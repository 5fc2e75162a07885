// Writes what can stand in a pod's way: the scheduler's filters, volumes and quotas.
#pragma once

#include <vector>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

/// Defines `Obstacle`, `allows`, `fits`, `kubelet_admits`, `can_attach`, `tie_volumes`, `is_volume`,
/// `exceeds` and `within_quota`. Returns the members of `Obstacle`.
std::vector<NamedCause> write_limits(ModelText& model);

}  // namespace trawl::cluster::scenarios
