// Resolves the claims that workloads mount, through their storage classes and volumes.
#pragma once

#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

/// Fills in each member's mounts. What the input leaves open is added to `omissions`.
void resolve_storage(const Objects& objects, std::vector<Member>& members,
                     std::vector<NotChecked>& omissions);

/// The group once for each zone in which the member's volumes may be made before its pods are scheduled. The
/// claims of a template are tried only in the zones where it cannot run.
std::vector<Group> early_placements(const Group& group, std::size_t member, const Cluster& cluster);

}  // namespace trawl::cluster
