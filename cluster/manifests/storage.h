// Resolves the claims that workloads mount, through their storage classes and volumes.
#pragma once

#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

/// Fills in each member's mounts. What the input leaves open is added to `omissions`.
void resolve_storage(const Objects& objects, std::vector<Member>& members,
                     std::vector<NotChecked>& omissions);

}  // namespace trawl::cluster
