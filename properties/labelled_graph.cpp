#include "properties/labelled_graph.h"

#include <cassert>

#include "support/huge_pages.h"

namespace trawl::properties {
namespace {

template <typename Label, typename Id>
Id intern_in(const Label& label, std::vector<Label>& labels, std::map<Label, Id>& ids) {
  const auto [entry, is_new] = ids.try_emplace(label, static_cast<Id>(labels.size()));
  if (is_new) {
    labels.push_back(label);
  }
  return entry->second;
}

}  // namespace

DemandsId LabelledGraph::intern(const Demands& demands) {
  return intern_in(demands, demands_, demands_ids_);
}

TakenId LabelledGraph::intern(const Obligations& taken) {
  return intern_in(taken, taken_, taken_ids_);
}

Vertex LabelledGraph::add_vertex(DemandsId demands) {
  assert(vertex_labels_.size() < max_vertices);
  vertex_labels_.push_back(demands);
  shape_.first_edge.push_back(shape_.first_edge.back());
  return static_cast<Vertex>(vertex_labels_.size() - 1);
}

Edge LabelledGraph::add_edge(Vertex target, TakenId taken) {
  assert(!vertex_labels_.empty() && edge_labels_.size() < max_edges);
  shape_.targets.push_back(target);
  edge_labels_.push_back(taken);
  return shape_.first_edge.back()++;
}

void LabelledGraph::reserve(std::size_t vertices, std::size_t edges) {
  reserve_on_huge_pages(shape_.first_edge, vertices + 1);
  reserve_on_huge_pages(vertex_labels_, vertices);
  reserve_on_huge_pages(edge_labels_, edges);
}

}  // namespace trawl::properties
