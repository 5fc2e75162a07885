// Which of the input's volumes a pod can get when the scheduler chooses them together with its node.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/manifests/resolve/matching.h"
#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// Narrows the bids of one pod's claims to the volumes on nodes that suit the pod and can serve all of them.
/// Returns how many such pods there are volumes for, at most. It returns nothing, and leaves the bids alone,
/// if the nodes are unknown or the pod can reach no volume at all: the search tells of that.
std::optional<std::int64_t> keep_usable_volumes(const std::vector<Bid*>& bids, const Workload& user,
                                                const Objects& objects);

}  // namespace trawl::cluster
