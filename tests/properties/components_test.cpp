#include "properties/components.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "properties/region_components.h"

namespace trawl::properties {
namespace {

std::set<std::vector<Vertex>> parts_of(const Partition& partition) {
  std::set<std::vector<Vertex>> parts;
  for (std::size_t part = 0; part < partition.size(); ++part) {
    parts.emplace(partition[part].begin(), partition[part].end());
  }
  return parts;
}

TEST_CASE("the first split of a region agrees with Boost.Graph") {
  std::mt19937 random(1);
  std::size_t graphs_with_several_parts = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::size_t size = 1 + random() % 30;
    Digraph graph;
    std::vector<bool> region;
    for (std::size_t vertex = 0; vertex < size; ++vertex) {
      for (std::size_t edges = random() % 4; edges > 0; --edges) {
        graph.targets.push_back(static_cast<Vertex>(random() % size));
      }
      graph.first_edge.push_back(static_cast<Edge>(graph.targets.size()));
      region.push_back(random() % 8 != 0);
    }

    const Partition expected = ComponentFinder(graph, {}).cyclic_components(vertices_in(region));
    REQUIRE(parts_of(region_components(graph, region, {})) == parts_of(expected));
    graphs_with_several_parts += expected.size() > 1 ? 1 : 0;
  }
  CHECK(graphs_with_several_parts > 100);
}

}  // namespace
}  // namespace trawl::properties
