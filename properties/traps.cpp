#include "properties/traps.h"

#include <algorithm>
#include <utility>

namespace trawl::properties {

Partition closed_components(const Digraph& graph, const Partition& components, const std::vector<bool>& exits,
                            const std::vector<bool>* usable) {
  std::vector<bool> is_inside(graph.vertex_count());
  const auto leaves = [&](Vertex vertex) {
    for (Edge edge = graph.begin(vertex); edge < graph.end(vertex); ++edge) {
      if (!is_inside[graph.targets[edge]] && (usable == nullptr || (*usable)[edge])) {
        return true;
      }
    }
    return exits[vertex];
  };
  Partition closed;
  for (std::size_t index = 0; index < components.size(); ++index) {
    std::ranges::for_each(components[index], [&](Vertex vertex) { is_inside[vertex] = true; });
    if (std::ranges::none_of(components[index], leaves)) {
      closed.add(components[index]);
    }
    std::ranges::for_each(components[index], [&](Vertex vertex) { is_inside[vertex] = false; });
  }
  return closed;
}

std::vector<bool> trapped_vertices(const Digraph& graph, const std::vector<bool>& exits, const Poll& poll) {
  Pacer pacer(poll);
  std::vector<bool> is_trapped = exits;
  is_trapped.flip();
  std::vector<std::pair<Vertex, Vertex>> reversed;
  for (const Vertex vertex : vertices_in(is_trapped)) {
    for (Edge edge = graph.begin(vertex); edge < graph.end(vertex); ++edge) {
      reversed.emplace_back(graph.targets[edge], vertex);
    }
  }
  std::ranges::sort(reversed);
  for (std::vector<Vertex> freed = vertices_in(exits); !freed.empty();) {
    pacer.tick();
    const auto arrivals =
        std::ranges::equal_range(reversed, freed.back(), {}, &std::pair<Vertex, Vertex>::first);
    freed.pop_back();
    for (const auto& [target, source] : arrivals) {
      if (is_trapped[source]) {
        is_trapped[source] = false;
        freed.push_back(source);
      }
    }
  }
  return is_trapped;
}

}  // namespace trawl::properties
