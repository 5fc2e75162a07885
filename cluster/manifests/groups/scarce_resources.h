// Finds the node resources that can run out. The others would tie workloads together for nothing.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

std::vector<std::string> scarce_resources(const std::vector<Member>& members, const Cluster& cluster);

}  // namespace trawl::cluster
