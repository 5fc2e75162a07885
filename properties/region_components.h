// The first split of a whole state graph, which is far too large to copy into Boost.Graph.
#pragma once

#include <vector>

#include "properties/components.h"

namespace trawl::properties {

/// The parts that `ComponentFinder::cyclic_components` gives for the region, in place and in less memory.
/// It follows only the edges in `usable`, if that is given.
Partition region_components(const Digraph& graph, const std::vector<bool>& region, const Poll& poll,
                            const std::vector<bool>* usable = nullptr);

}  // namespace trawl::properties
