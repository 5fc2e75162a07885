// The shape of a state graph, in compressed rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/packed_array.h"

namespace trawl::properties {

using Vertex = std::uint32_t;
using Edge = std::uint32_t;

inline constexpr Vertex no_vertex = std::numeric_limits<Vertex>::max();
/// Builders keep a graph within these.
inline constexpr std::size_t max_vertices = no_vertex / 2;
inline constexpr std::size_t max_edges = std::numeric_limits<Edge>::max();

/// Called every few thousand vertices of a long computation, which it may abandon by throwing. May be empty.
using Poll = std::function<void()>;

/// Calls a Poll, which must outlive it, once in many ticks.
class Pacer {
 public:
  explicit Pacer(const Poll& poll) : poll_(poll) {}

  void tick() {
    if (++ticks_ % period == 0 && poll_) {
      poll_();
    }
  }

 private:
  static constexpr std::size_t period = 1 << 14;

  const Poll& poll_;
  std::size_t ticks_ = 0;
};

/// Every tie in this layer is broken by the order of `initial` and of each vertex's edges, so runs do not
/// depend on how the vertices are numbered.
struct Digraph {
  std::vector<Vertex> initial;
  /// The edges out of `v` are `first_edge[v]` up to `first_edge[v + 1]`.
  std::vector<Edge> first_edge{0};
  PackedArray<Vertex> targets;

  [[nodiscard]] std::size_t vertex_count() const { return first_edge.size() - 1; }
  [[nodiscard]] Edge begin(Vertex vertex) const { return first_edge[vertex]; }
  [[nodiscard]] Edge end(Vertex vertex) const { return first_edge[vertex + 1]; }
  /// Takes logarithmic time.
  [[nodiscard]] Vertex source(Edge edge) const {
    return static_cast<Vertex>(std::ranges::upper_bound(first_edge, edge) - first_edge.begin() - 1);
  }
};

/// The `step` of each visit on the way from `visits[0]` to `visits[last]`, in a search that keeps a `parent`.
template <typename Visit, typename Step>
std::vector<Step> path_to(const std::vector<Visit>& visits, std::size_t last, Step Visit::* step) {
  std::vector<Step> path;
  for (; last != 0; last = visits[last].parent) {
    path.push_back(visits[last].*step);
  }
  std::ranges::reverse(path);
  return path;
}

/// A path from one of `Digraph::initial`.
struct Stem {
  Vertex start = 0;
  std::vector<Edge> edges;
  Vertex end = 0;
};

}  // namespace trawl::properties
