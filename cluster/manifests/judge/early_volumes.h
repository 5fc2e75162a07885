// Where a volume may be made if its class does not wait for a pod.
#pragma once

#include <cstddef>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

/// The group once for each zone in which the member's volumes may be made before its pods are scheduled. The
/// claims of a template are tried only in the zones where it cannot run.
std::vector<Group> early_placements(const Group& group, std::size_t member, const Cluster& cluster);

}  // namespace trawl::cluster
