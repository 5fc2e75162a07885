// Strongly connected components, by Boost.Graph's version of Tarjan's algorithm, whose stack is on the heap.
#include "properties/components.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/iterator/iterator_facade.hpp>
#include <boost/property_map/function_property_map.hpp>
#include <utility>

#include "support/huge_pages.h"

namespace trawl::properties {
namespace {

using BoostGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                      boost::no_property, boost::no_property, Vertex, Edge>;

/// All that the search keeps for a vertex, side by side so that it costs one cache miss.
struct Record {
  Vertex component = 0;
  Vertex root = 0;
  Vertex discovered = 0;
  boost::default_color_type colour = boost::white_color;
};

template <typename Field>
auto field_map(std::vector<Record>& records, Field Record::* field) {
  return boost::make_function_property_map<Vertex, Field&>(
      [data = records.data(), field](Vertex vertex) -> Field& { return data[vertex].*field; });
}

}  // namespace

/// The edges of a subgraph, between the positions that `scratch_` gives its vertices.
class ComponentFinder::EdgeIterator
    : public boost::iterator_facade<EdgeIterator, const std::pair<Vertex, Vertex>,
                                    boost::single_pass_traversal_tag> {
 public:
  EdgeIterator(const ComponentFinder& finder, std::span<const Vertex> vertices, std::size_t position)
      : finder_(&finder), vertices_(vertices), ends_(static_cast<Vertex>(position), 0) {
    enter_vertex();
    settle();
  }

  [[nodiscard]] const std::pair<Vertex, Vertex>& dereference() const { return ends_; }
  [[nodiscard]] bool equal(const EdgeIterator& other) const {
    return ends_.first == other.ends_.first && edge_ == other.edge_;
  }
  void increment() {
    ++edge_;
    settle();
  }

 private:
  void enter_vertex() {
    edge_ = ends_.first < vertices_.size() ? finder_->graph_.begin(vertices_[ends_.first]) : 0;
  }

  void settle() {
    while (ends_.first < vertices_.size()) {
      for (const Edge end = finder_->graph_.end(vertices_[ends_.first]); edge_ < end; ++edge_) {
        ends_.second = finder_->scratch_[finder_->graph_.targets[edge_]];
        if (ends_.second != no_vertex && finder_->is_usable(edge_)) {
          return;
        }
      }
      ++ends_.first;
      enter_vertex();
    }
  }

  const ComponentFinder* finder_;
  std::span<const Vertex> vertices_;
  std::pair<Vertex, Vertex> ends_;
  Edge edge_ = 0;
};

void Partition::add(std::span<const Vertex> part) {
  vertices.insert(vertices.end(), part.begin(), part.end());
  starts.push_back(static_cast<Vertex>(vertices.size()));
}

ComponentFinder::ComponentFinder(const Digraph& graph, Poll poll, const std::vector<bool>* usable)
    : graph_(graph), poll_(std::move(poll)), usable_(usable), scratch_(graph.vertex_count(), no_vertex) {}

Partition ComponentFinder::cyclic_components(std::span<const Vertex> vertices) {
  if (vertices.empty()) {
    return {};
  }
  const std::vector<Vertex> component_of = number_components(vertices);

  // A counting sort, in which a component without a cycle gets no room.
  std::vector<Vertex> places(*std::max_element(component_of.begin(), component_of.end()) + std::size_t{1});
  for (const Vertex component : component_of) {
    ++places[component];
  }
  for (std::size_t position = 0; position < vertices.size(); ++position) {
    if (places[component_of[position]] == 1 && !has_loop(vertices[position])) {
      places[component_of[position]] = no_vertex;
    }
  }
  Partition partition;
  for (Vertex& place : places) {
    if (place != no_vertex) {
      const Vertex start = partition.starts.back();
      partition.starts.push_back(start + place);
      place = start;
    }
  }
  partition.vertices.resize(partition.starts.back());
  for (std::size_t position = 0; position < vertices.size(); ++position) {
    if (Vertex& place = places[component_of[position]]; place != no_vertex) {
      partition.vertices[place++] = vertices[position];
    }
  }
  return partition;
}

/// The number of the component of each of `vertices`.
std::vector<Vertex> ComponentFinder::number_components(std::span<const Vertex> vertices) {
  std::size_t most_edges = 0;
  for (std::size_t position = 0; position < vertices.size(); ++position) {
    scratch_[vertices[position]] = static_cast<Vertex>(position);
    most_edges += graph_.end(vertices[position]) - graph_.begin(vertices[position]);
  }
  const BoostGraph subgraph(boost::edges_are_sorted, EdgeIterator(*this, vertices, 0),
                            EdgeIterator(*this, vertices, vertices.size()),
                            static_cast<Vertex>(vertices.size()), static_cast<Edge>(most_edges));
  for (const Vertex vertex : vertices) {
    scratch_[vertex] = no_vertex;
  }

  std::vector<Record> records(vertices.size());
  Pacer pacer(poll_);
  // The colours are the one place where the search lets its caller in at every step.
  const auto colours = boost::make_function_property_map<Vertex, boost::default_color_type&>(
      [&](Vertex vertex) -> boost::default_color_type& {
        pacer.tick();
        return records[vertex].colour;
      });
  boost::strong_components(subgraph, field_map(records, &Record::component),
                           boost::root_map(field_map(records, &Record::root))
                               .discover_time_map(field_map(records, &Record::discovered))
                               .color_map(colours));

  std::vector<Vertex> components(vertices.size());
  std::transform(records.begin(), records.end(), components.begin(),
                 [](const Record& record) { return record.component; });
  return components;
}

bool ComponentFinder::has_loop(Vertex vertex) const {
  for (Edge edge = graph_.begin(vertex); edge < graph_.end(vertex); ++edge) {
    if (graph_.targets[edge] == vertex && is_usable(edge)) {
      return true;
    }
  }
  return false;
}

std::vector<Vertex> vertices_in(const std::vector<bool>& set) {
  std::vector<Vertex> vertices;
  reserve_on_huge_pages(vertices, set.size());
  for (Vertex vertex = 0; vertex < set.size(); ++vertex) {
    if (set[vertex]) {
      vertices.push_back(vertex);
    }
  }
  return vertices;
}

}  // namespace trawl::properties
