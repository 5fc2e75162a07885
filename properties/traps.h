// The parts of a graph that no path leaves.
#pragma once

#include <vector>

#include "properties/components.h"

namespace trawl::properties {

/// Those of `components` that have none of `exits`, and that no edge leaves. Only the edges in `usable`
/// count, if that is given.
Partition closed_components(const Digraph& graph, const Partition& components, const std::vector<bool>& exits,
                            const std::vector<bool>* usable = nullptr);

/// The vertices from which no path leads to one of `exits`.
std::vector<bool> trapped_vertices(const Digraph& graph, const std::vector<bool>& exits, const Poll& poll);

}  // namespace trawl::properties
