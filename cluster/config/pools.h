// Node pools as trawl.yaml describes them.
#pragma once

#include <vector>

#include "cluster/objects/field.h"

namespace trawl::cluster {

/// `pools` is a map from names to descriptions. Throws InputError.
std::vector<Node> read_pools(const YamlField& pools);

}  // namespace trawl::cluster
