// Finds a fair cycle with actual instances in a component that is known to have one.
//
// The component is unfolded breadth first, into copies of its vertices in the frames that runs reach them in,
// and only until that has a fair cycle. Free identities stay folded, since fairness cannot see them.
#include "checker/progress/unfolding.h"

#include <algorithm>
#include <map>
#include <utility>

namespace trawl::checker::progress {
namespace {

using properties::FairComponent;
using properties::FairCycles;
using properties::Obligations;

class Unfolding {
 public:
  Unfolding(StateGraph& states, CyclicPart& part, const properties::Fairness& fairness,
            const FairComponent& component)
      : states_(states), part_(part), fairness_(fairness), component_(component) {}

  /// Empty if that takes too many edges.
  std::vector<FramedEdge> cycle_near(Vertex entry) {
    constexpr std::size_t fewest_edges = 1 << 15;
    constexpr std::size_t most_edges = 1 << 19;
    copy_of(entry, RenamingId::Identity);
    std::vector<FramedEdge> cycle;
    for (std::size_t edges = fewest_edges; edges <= most_edges && cycle.empty(); edges *= 4) {
      grow_to(edges);
      cycle = find_cycle();
    }
    return cycle;
  }

 private:
  struct Copy {
    Vertex vertex;
    RenamingId frame;
  };

  /// Frames that give the same state give the same copy.
  Vertex copy_of(Vertex vertex, RenamingId frame) {
    const ir::Bits stored = states_.state(part_.origins[vertex]);
    ir::Bits actual(stored.size());
    states_.symmetry().apply(part_.renamings[frame], stored.data(), actual.data());
    const auto [entry, is_new] =
        numbers_.try_emplace({vertex, std::move(actual)}, static_cast<Vertex>(copies_.size()));
    if (is_new) {
      copies_.push_back({vertex, frame});
      witnesses_.push_back(part_.witnesses[vertex]);
    }
    return entry->second;
  }

  [[nodiscard]] Obligations renamed(Obligations obligations, RenamingId frame) const {
    for (properties::Obligation& obligation : obligations) {
      obligation = part_.renamings.map(frame, obligation);
    }
    std::ranges::sort(obligations);
    return obligations;
  }

  void grow_to(std::size_t edges) {
    const properties::Digraph& shape = part_.graph.shape();
    for (std::size_t next = graph_.shape().vertex_count(); next < copies_.size() && steps_.size() < edges;
         ++next) {
      states_.poll()();
      const auto [vertex, frame] = copies_[next];
      graph_.add_vertex(
          graph_.intern(properties::Demands{.owed = renamed(part_.graph.demands(vertex).owed, frame)}));
      for (Edge edge = shape.begin(vertex); edge < shape.end(vertex); ++edge) {
        if (std::ranges::binary_search(component_.vertices, shape.targets[edge])) {
          const Vertex target =
              copy_of(shape.targets[edge], part_.renamings.undo_then(part_.renaming(edge), frame));
          graph_.add_edge(target, graph_.intern(renamed(part_.graph.taken(edge), frame)));
          steps_.push_back({edge, frame});
        }
      }
    }
  }

  /// Empty if there is none yet.
  [[nodiscard]] std::vector<FramedEdge> find_cycle() const {
    // The copies that are not yet expanded get no edges, so no cycle passes through them.
    properties::LabelledGraph graph = graph_;
    const properties::DemandsId nothing = graph.intern(properties::Demands{});
    while (graph.shape().vertex_count() < copies_.size()) {
      graph.add_vertex(nothing);
    }
    const FairCycles cycles{graph, fairness_, witnesses_, properties::Standard::Owed, states_.poll()};
    const std::vector<FairComponent> fair = cycles.components_among(std::vector<bool>(copies_.size(), true));
    std::vector<FramedEdge> cycle;
    if (!fair.empty()) {
      for (const Edge edge : cycles.cycle_near(fair.front().vertices.front(), fair.front())) {
        cycle.push_back(steps_[edge]);
      }
    }
    return cycle;
  }

  StateGraph& states_;
  CyclicPart& part_;
  const properties::Fairness& fairness_;
  const FairComponent& component_;
  std::map<std::pair<Vertex, ir::Bits>, Vertex> numbers_;
  std::vector<Copy> copies_;
  std::vector<bool> witnesses_;
  /// Has a vertex for each copy that has been expanded.
  properties::LabelledGraph graph_;
  /// For each edge of `graph_`, the edge of the part that it is a copy of.
  std::vector<FramedEdge> steps_;
};

}  // namespace

std::vector<FramedEdge> unfolded_cycle(StateGraph& states, CyclicPart& part,
                                       const properties::Fairness& fairness, const FairComponent& component,
                                       Vertex entry) {
  if (part.renamings.can_move_instances()) {
    const std::vector<FramedEdge> cycle = Unfolding(states, part, fairness, component).cycle_near(entry);
    return cycle.empty() ? fair_tour(states, part, fairness, component, entry) : cycle;
  }
  const FairCycles cycles{part.graph, fairness, part.witnesses, properties::Standard::Owed, states.poll()};
  std::vector<FramedEdge> cycle;
  for (const Edge edge : cycles.cycle_near(entry, component)) {
    cycle.push_back({.edge = edge});
  }
  return cycle;
}

}  // namespace trawl::checker::progress
