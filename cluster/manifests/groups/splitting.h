// Splits workloads into groups that cannot affect each other.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"

namespace trawl::cluster {

/// Groups and their members keep the order of `all`.
std::vector<Group> split(Group all);

}  // namespace trawl::cluster
