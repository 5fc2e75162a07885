#include "properties/components.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

namespace trawl::properties {
namespace {

std::set<std::vector<Vertex>> parts_of(const Partition& partition) {
  std::set<std::vector<Vertex>> parts;
  for (std::size_t part = 0; part < partition.size(); ++part) {
    parts.emplace(partition[part].begin(), partition[part].end());
  }
  return parts;
}

/// The components that have a cycle, straight from the transitive closure.
std::set<std::vector<Vertex>> plain_components(const Digraph& graph, const std::vector<bool>& region) {
  const std::vector<Vertex> vertices = vertices_in(region);
  std::vector<std::uint64_t> reaches(graph.vertex_count());
  for (const Vertex vertex : vertices) {
    for (Edge edge = graph.begin(vertex); edge < graph.end(vertex); ++edge) {
      reaches[vertex] |= std::uint64_t{1} << graph.targets[edge];
    }
  }
  const auto leads = [&](Vertex from, Vertex to) { return (reaches[from] >> to & 1) != 0; };
  for (const Vertex middle : vertices) {
    for (const Vertex from : vertices) {
      reaches[from] |= leads(from, middle) ? reaches[middle] : 0;
    }
  }
  std::set<std::vector<Vertex>> parts;
  for (const Vertex vertex : vertices) {
    std::vector<Vertex> part = vertices;
    std::erase_if(part, [&](Vertex other) { return !leads(vertex, other) || !leads(other, vertex); });
    parts.insert(part);
  }
  parts.erase(std::vector<Vertex>());
  return parts;
}

TEST_CASE("the components of a region agree with its transitive closure, however often a finder is used") {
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

    const std::set<std::vector<Vertex>> expected = plain_components(graph, region);
    REQUIRE(parts_of(region_components(graph, region, {})) == expected);
    ComponentFinder finder(graph, {});
    const std::vector<bool> all(size, true);
    REQUIRE(parts_of(finder.cyclic_components(vertices_in(all))) == plain_components(graph, all));
    REQUIRE(parts_of(finder.cyclic_components(vertices_in(region))) == expected);
    graphs_with_several_parts += expected.size() > 1 ? 1 : 0;
  }
  CHECK(graphs_with_several_parts > 100);
}

}  // namespace
}  // namespace trawl::properties
