// The run is folded into a graph of its states. Fairness needs every instance to be tried in a state, which
// costs far more than a step, so that is done only on the cycles that could be bad. Those trials also show
// steps between the same states that the run did not take, and that may be what makes a cycle fair.
#include "counterexamples/simulation/bad_loop.h"

#include <algorithm>
#include <map>
#include <vector>

#include "properties/fair_cycles.h"

namespace trawl::counterexamples {
namespace {

using properties::Edge;
using properties::Vertex;

constexpr int most_outcomes_tried = 64;

struct Arc {
  Vertex target = 0;
  ir::Move move;
};

struct VisitedState {
  const Bits* state = nullptr;
  std::vector<Arc> arcs;
  /// Present once every instance has been tried here.
  std::optional<properties::Demands> demands;
};

class LoopFinder {
 public:
  LoopFinder(const ir::Program& program, const ir::Property& property, const ir::Path& run,
             std::span<const Bits> states, const std::atomic<bool>* stop)
      : stepper_(program, stop, &property), property_(property), run_(run) {
    Vertex from = visit(states.front());
    for (std::size_t step = 1; step < states.size(); ++step) {
      const Vertex target = visit(states[step]);
      add_arc(from, {target, run.moves[step - 1]});
      from = target;
    }
  }

  [[nodiscard]] std::size_t state_count() const { return visited_.size(); }

  std::optional<Counterexample> find(const ir::Arguments& binding) {
    const properties::Valuation valuation = evaluate(binding);
    const std::vector<Vertex> suspects = suspects_under(valuation);
    if (suspects.empty()) {
      return std::nullopt;
    }
    std::ranges::for_each(suspects, [this](Vertex vertex) { try_everything(vertex); });
    const properties::LabelledGraph graph = labelled();
    const properties::BadRegion region(graph.shape(), valuation);
    std::vector<Edge> usable;
    for (Edge edge = 0; edge < arcs_.size(); ++edge) {
      const Vertex source = graph.shape().source(edge);
      if (visited_[source].demands && region.members()[source] && may_repeat(*arcs_[edge])) {
        usable.push_back(edge);
      }
    }
    const properties::FairCycles cycles{graph, stepper_.fairness(), region.witnesses()};
    for (const properties::FairComponent& component : cycles.components_within(usable)) {
      Counterexample found{path_of(lasso_into(component, cycles, region)), {&property_, binding}};
      // A long wait is one arc, and passes through states that the graph lacks.
      if (is_confirmed(stepper_, found)) {
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  Vertex visit(const Bits& state) {
    const auto [entry, is_new] = vertices_.try_emplace(state, static_cast<Vertex>(visited_.size()));
    if (is_new) {
      visited_.push_back({&entry->first});
    }
    return entry->second;
  }

  void add_arc(Vertex from, Arc arc) {
    std::vector<Arc>& arcs = visited_[from].arcs;
    const auto is_the_same = [&](const Arc& known) {
      return known.target == arc.target && known.move.instance == arc.move.instance &&
             known.move.choices == arc.move.choices;
    };
    if (arc.target != from && std::ranges::none_of(arcs, is_the_same)) {
      arcs.push_back(std::move(arc));
    }
  }

  [[nodiscard]] bool may_repeat(const Arc& arc) const {
    return stepper_.fairness().may_repeat(arc.move.instance);
  }

  properties::Valuation evaluate(const ir::Arguments& binding) {
    properties::Valuation valuation{property_.form};
    for (const VisitedState& each : visited_) {
      valuation.goal.push_back(!stepper_.evaluates_to(false, property_.condition, binding, *each.state));
      if (property_.trigger) {
        valuation.trigger.push_back(stepper_.evaluates_to(true, *property_.trigger, binding, *each.state));
      }
    }
    return valuation;
  }

  /// Whether a bad cycle could have its cause here: the goal is false or, for `stops`, a step should have
  /// stopped.
  bool is_telling(Vertex vertex, const properties::BadRegion& region) {
    if (!property_.is_stops()) {
      return region.witnesses()[vertex];
    }
    return std::ranges::any_of(visited_[vertex].arcs, [&](const Arc& arc) {
      return std::ranges::count(stepper_.taken_by(arc.move, *visited_[vertex].state),
                                stepper_.fairness().repetition()) != 0;
    });
  }

  std::vector<Vertex> suspects_under(const properties::Valuation& valuation) {
    properties::Digraph shape{.initial = {0}};
    std::vector<bool> usable;
    for (const VisitedState& each : visited_) {
      for (const Arc& arc : each.arcs) {
        shape.targets.push_back(arc.target);
        usable.push_back(may_repeat(arc));
      }
      shape.first_edge.push_back(static_cast<Edge>(usable.size()));
    }
    const properties::BadRegion region(shape, valuation);
    const properties::Partition cycles = properties::region_components(shape, region.members(), {}, &usable);
    std::vector<Vertex> suspects;
    for (std::size_t index = 0; index < cycles.size(); ++index) {
      if (std::ranges::any_of(cycles[index], [&](Vertex vertex) { return is_telling(vertex, region); })) {
        suspects.insert(suspects.end(), cycles[index].begin(), cycles[index].end());
      }
    }
    return suspects;
  }

  void try_everything(Vertex vertex) {
    if (visited_[vertex].demands) {
      return;
    }
    const ir::Program& program = stepper_.program();
    const Bits& state = *visited_[vertex].state;
    visited_[vertex].demands = stepper_.demands(state);
    for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
      if (program.action_of(instance).role == ir::ActionRole::Clock) {
        continue;
      }
      int tried = 0;
      stepper_.for_each_path(
          instance, state,
          [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
            if (outcome.end == model::End::Done && vertices_.contains(next)) {
              add_arc(vertex, {vertices_.at(next), {instance, choices.values()}});
            }
            return ++tried < most_outcomes_tried;
          });
    }
  }

  /// Only the states in which everything was tried have true labels.
  properties::LabelledGraph labelled() {
    properties::LabelledGraph graph;
    graph.add_initial(0);
    arcs_.clear();
    for (const VisitedState& each : visited_) {
      graph.add_vertex(graph.intern(each.demands.value_or(properties::Demands())));
      for (const Arc& arc : each.arcs) {
        graph.add_edge(arc.target, graph.intern(each.demands ? stepper_.taken_by(arc.move, *each.state)
                                                             : properties::Obligations()));
        arcs_.push_back(&arc);
      }
    }
    return graph;
  }

  [[nodiscard]] ir::Path path_of(const properties::Lasso& lasso) const {
    ir::Path path{.init_choices = run_.init_choices, .loop_start = lasso.stem.edges.size()};
    for (const std::vector<Edge>* edges : {&lasso.stem.edges, &lasso.cycle}) {
      for (const Edge edge : *edges) {
        path.moves.push_back(arcs_[edge]->move);
      }
    }
    return path;
  }

  Stepper stepper_;
  const ir::Property& property_;
  const ir::Path& run_;
  std::map<Bits, Vertex> vertices_;
  std::vector<VisitedState> visited_;
  /// The edges of the latest labelled graph.
  std::vector<const Arc*> arcs_;
};

}  // namespace

std::optional<Counterexample> find_bad_loop(const ir::Program& program, const ir::Property& property,
                                            const ir::Path& run, std::span<const Bits> states,
                                            const std::atomic<bool>* stop) {
  if (states.empty()) {
    return std::nullopt;
  }
  LoopFinder finder(program, property, run, states, stop);
  const std::size_t bindings =
      finder.state_count() == states.size() ? 0 : property.parameters.binding_count();
  for (std::size_t number = 0; number < bindings; ++number) {
    std::optional<Counterexample> found = finder.find(property.parameters.binding(number));
    if (stop != nullptr && *stop) {
      break;
    }
    if (found) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace trawl::counterexamples
