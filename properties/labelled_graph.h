// A state graph as fairness sees it. Its edges are the steps that change the state, with a fault or not.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "properties/digraph.h"
#include "properties/fairness.h"

namespace trawl::properties {

/// Labels repeat, so each is stored once and named by a number.
enum class DemandsId : std::uint32_t {};
enum class TakenId : std::uint32_t {};

/// Built in the order of its vertices: `add_vertex`, then `add_edge` for each edge out of it. A target may be
/// a vertex that is yet to come. Edges are numbered in the order in which they are added, and may be parallel
/// or lead back to their source.
class LabelledGraph {
 public:
  DemandsId intern(const Demands& demands);
  TakenId intern(const Obligations& taken);

  Vertex add_vertex(DemandsId demands);
  /// From the vertex that was added last.
  Edge add_edge(Vertex target, TakenId taken);
  void add_initial(Vertex vertex) { shape_.initial.push_back(vertex); }
  void reserve(std::size_t vertices, std::size_t edges);

  [[nodiscard]] const Digraph& shape() const { return shape_; }
  [[nodiscard]] const Demands& demands(Vertex vertex) const {
    return demands_[static_cast<std::size_t>(vertex_labels_[vertex])];
  }
  [[nodiscard]] const Obligations& owed(Vertex vertex, Standard standard) const {
    return standard == Standard::Owed ? demands(vertex).owed : demands(vertex).firmly_owed;
  }
  [[nodiscard]] const Obligations& taken(Edge edge) const {
    return taken_[static_cast<std::size_t>(edge_labels_[edge])];
  }

 private:
  Digraph shape_;
  std::vector<DemandsId> vertex_labels_;
  std::vector<TakenId> edge_labels_;
  std::vector<Demands> demands_;
  std::vector<Obligations> taken_;
  std::map<Demands, DemandsId> demands_ids_;
  std::map<Obligations, TakenId> taken_ids_;
};

}  // namespace trawl::properties
