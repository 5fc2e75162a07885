// Where a graph has cycles, regardless of fairness.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "properties/digraph.h"

namespace trawl::properties {

/// Disjoint sets of vertices, one after another.
struct Partition {
  std::vector<Vertex> vertices;
  /// Part `n` is `vertices[starts[n]]` up to `vertices[starts[n + 1]]`.
  std::vector<Vertex> starts{0};

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const Vertex> operator[](std::size_t part) const {
    return std::span(vertices).subspan(starts[part], starts[part + 1] - starts[part]);
  }
  void add(std::span<const Vertex> part);
};

/// Splits subgraphs of one graph, each in time proportional to its own size. Nothing in it recurses.
class ComponentFinder {
 public:
  /// Follows only the edges in `usable`, if that is given. The graph and `usable` must outlive it.
  ComponentFinder(const Digraph& graph, Poll poll, const std::vector<bool>* usable = nullptr);

  /// The strongly connected components among `vertices` that have a cycle, each in the order of `vertices`.
  [[nodiscard]] Partition cyclic_components(std::span<const Vertex> vertices);

  /// Whether it follows `edge`.
  [[nodiscard]] bool is_usable(Edge edge) const { return usable_ == nullptr || (*usable_)[edge]; }

 private:
  const Digraph& graph_;
  Poll poll_;
  const std::vector<bool>* usable_;
  /// Working memory. Between calls, every entry is `no_vertex`.
  std::vector<Vertex> marks_;
};

/// `ComponentFinder::cyclic_components` of the vertices in `region`, for a graph that is split only once.
Partition region_components(const Digraph& graph, const std::vector<bool>& region, const Poll& poll,
                            const std::vector<bool>* usable = nullptr);

/// The positions at which `set` is true, ascending.
std::vector<Vertex> vertices_in(const std::vector<bool>& set);

}  // namespace trawl::properties
