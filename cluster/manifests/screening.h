// Sorts the input into what can be checked and what would be a guess.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

/// All that can be checked, as one group. The rest is added to `omissions`, each with its reason. Throws
/// std::invalid_argument for a singleton that names no workload.
Group screen(const Objects& objects, const Cluster& cluster, const std::vector<std::string>& singletons,
             std::vector<NotChecked>& omissions);

}  // namespace trawl::cluster
