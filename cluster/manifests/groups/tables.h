// Resolves a group on a cluster to a problem, which has tables in place of names and selectors.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

/// The problem's workloads, budgets, quotas and resources are in the order of the group's.
struct TabulatedGroup {
  scenarios::Problem problem;
  scenarios::Names names;
  /// For each of the problem's claims.
  std::vector<Mount> mounts;
};

TabulatedGroup tabulate(const Group& group, const Cluster& cluster);

}  // namespace trawl::cluster
