// Finds the lines of ResourceQuotas that can run out. The others would tie workloads together for nothing.
#pragma once

#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

/// The lines that may refuse a pod. Those that matter and are not modelled are added to `omissions`.
std::vector<QuotaLine> tight_quotas(const Objects& objects, const std::vector<Member>& members,
                                    const Cluster& cluster, std::vector<NotChecked>& omissions);

}  // namespace trawl::cluster
