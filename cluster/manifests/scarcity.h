// Finds the node resources that can run out. The others would tie workloads together for nothing.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

std::vector<std::string> scarce_resources(const std::vector<Member>& members, const Cluster& cluster);

/// Too many workloads that compete for nodes cannot be searched together. Then this clears `shares_nodes`,
/// and adds to `omissions` each member that the others might crowd out.
void part_crowd(Group& all, const Cluster& cluster, std::vector<NotChecked>& omissions);

}  // namespace trawl::cluster
