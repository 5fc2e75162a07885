// Finds the lines of ResourceQuotas that can run out. The others would tie workloads together for nothing.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

/// The claims of the input that a quota refuses, when they are created in the order of the input.
std::map<const Claim*, Refusal> claims_over_quota(const Objects& objects);

/// The lines that may refuse a pod. Those that matter and are not modelled are added to `omissions`.
std::vector<QuotaLine> tight_quotas(std::span<const Quota> quotas, const Objects& objects,
                                    const std::vector<Member>& members, const Cluster& cluster,
                                    std::vector<NotChecked>& omissions);

}  // namespace trawl::cluster
