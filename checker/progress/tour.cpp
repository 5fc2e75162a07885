// To reach a step that meets one obligation, it is enough to follow that obligation's name from vertex to
// vertex. The tour does so for each obligation in turn, returns to its entry, and repeats until the state is
// the same.
#include <algorithm>
#include <set>
#include <unordered_set>

#include "checker/progress/unfolding.h"

namespace trawl::checker::progress {
namespace {

using properties::Obligation;

class Tour {
 public:
  Tour(StateGraph& states, CyclicPart& part, const properties::Fairness& fairness,
       const properties::FairComponent& component, Vertex entry)
      : states_(states),
        part_(part),
        shape_(part.graph.shape()),
        fairness_(fairness),
        component_(component),
        entry_(entry),
        vertex_(entry) {}

  std::vector<FramedEdge> run() {
    // No renaming moves the clock, so a search that follows it is a plain search for a vertex.
    walk(fairness_.clock(), [&](Edge edge, Obligation) { return part_.witnesses[shape_.targets[edge]]; });
    for (const Obligation obligation : possibly_owed()) {
      const auto has_met = [&](const FramedEdge& step) {
        return meets(step.edge, stored_name(obligation, step.frame));
      };
      if (std::ranges::none_of(steps_, has_met)) {
        // The component is fair, so what cannot be met in it is never owed in it.
        walk(stored_name(obligation, frame_), [&](Edge edge, Obligation name) { return meets(edge, name); });
      }
    }
    if (vertex_ != entry_) {
      walk(fairness_.clock(), [&](Edge edge, Obligation) { return shape_.targets[edge] == entry_; });
    }
    repeat_until_closed();
    return std::move(steps_);
  }

 private:
  struct Visit {
    Vertex vertex = 0;
    /// What that vertex calls the obligation.
    Obligation name = 0;
    Edge edge = 0;
    std::size_t parent = 0;
  };

  /// Every instance of an action of which one is owed, and the built-in obligations that are.
  [[nodiscard]] std::set<Obligation> possibly_owed() const {
    const ir::Program& program = states_.program();
    std::set<Obligation> result;
    for (const Vertex vertex : component_.vertices) {
      for (const Obligation owed : part_.graph.demands(vertex).owed) {
        if (result.insert(owed).second && owed < program.instances.size()) {
          const ir::Action& action = program.action_of(owed);
          for (Obligation binding = 0; binding < action.parameters.binding_count(); ++binding) {
            result.insert(action.first_instance + binding);
          }
        }
      }
    }
    return result;
  }

  Obligation stored_name(Obligation actual, RenamingId frame) {
    return part_.renamings.map(part_.renamings.undo_then(frame, RenamingId::Identity), actual);
  }

  [[nodiscard]] bool meets(Edge edge, Obligation name) const {
    const properties::Obligations& owed_after = part_.graph.demands(shape_.targets[edge]).owed;
    return std::ranges::binary_search(part_.graph.taken(edge), name) ||
           (!fairness_.is_strong(name) &&
            !std::ranges::binary_search(owed_after, part_.renamings.map(part_.renaming(edge), name)));
  }

  /// Takes the shortest path that ends with a wanted edge, if there is one.
  template <typename IsWanted>
  void walk(Obligation followed, const IsWanted& is_wanted) {
    std::vector<Visit> visits{{.vertex = vertex_, .name = followed}};
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t next = 0; next < visits.size(); ++next) {
      states_.poll()();
      const Visit visit = visits[next];
      for (Edge edge = shape_.begin(visit.vertex); edge < shape_.end(visit.vertex); ++edge) {
        const Vertex target = shape_.targets[edge];
        if (!std::ranges::binary_search(component_.vertices, target)) {
          continue;
        }
        if (is_wanted(edge, visit.name)) {
          for (const Edge earlier : properties::path_to(visits, next, &Visit::edge)) {
            take(earlier);
          }
          take(edge);
          return;
        }
        const Obligation name = part_.renamings.map(part_.renaming(edge), visit.name);
        if (seen.insert(std::uint64_t{target} << 32U | name).second) {
          visits.push_back({target, name, edge, next});
        }
      }
    }
  }

  void take(Edge edge) {
    steps_.push_back({edge, frame_});
    vertex_ = shape_.targets[edge];
    frame_ = part_.renamings.undo_then(part_.renaming(edge), frame_);
  }

  void repeat_until_closed() {
    const std::size_t round = steps_.size();
    const ir::Bits start = states_.state(part_.origins[entry_]);
    ir::Bits reached(start.size());
    while (true) {
      states_.poll()();
      states_.symmetry().apply(part_.renamings[frame_], start.data(), reached.data());
      if (reached == start) {
        return;
      }
      for (std::size_t index = 0; index < round; ++index) {
        take(steps_[index].edge);
      }
    }
  }

  StateGraph& states_;
  CyclicPart& part_;
  const properties::Digraph& shape_;
  const properties::Fairness& fairness_;
  const properties::FairComponent& component_;
  Vertex entry_;
  std::vector<FramedEdge> steps_;
  /// Where the steps end.
  Vertex vertex_;
  RenamingId frame_ = RenamingId::Identity;
};

}  // namespace

std::vector<FramedEdge> fair_tour(StateGraph& states, CyclicPart& part, const properties::Fairness& fairness,
                                  const properties::FairComponent& component, Vertex entry) {
  return Tour(states, part, fairness, component, entry).run();
}

}  // namespace trawl::checker::progress
