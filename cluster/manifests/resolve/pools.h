// The cluster that workloads imply, when the input has no Nodes.
#pragma once

#include <vector>

#include "cluster/manifests/groups/nodes.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

/// The default nodes, a pool for each kind of node that they lack, and each node that is named. So that one
/// workload's pool gives no other workload room, each member gets a node selector for the pools that it and
/// the workloads tied to it ask for. Throws std::invalid_argument if that makes too many nodes.
Cluster implied_cluster(std::vector<Member>& members, int pool_size, Guesses& guesses);

}  // namespace trawl::cluster
