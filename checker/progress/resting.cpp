// Every run that nothing disturbs can reach a quiescent state, a cut or an error, or else a closed component.
// The model rests in those states of a closed component that lie between rounds, and a closed component
// without one is a trap.
#include "checker/progress/resting.h"

#include <algorithm>
#include <optional>

#include "checker/progress/actual_run.h"
#include "properties/traps.h"

namespace trawl::checker::progress {
namespace {

using properties::Partition;

class RestChecker {
 public:
  explicit RestChecker(StateGraph& states) : states_(states), shape_(states.shape()) {}

  void judge_time(PropertyFinding& finding) {
    std::vector<bool> holds_time =
        where([](StateTraits traits) { return traits.holds_time && !traits.is_open_ended; });
    const Charge charge(states_.memory(), 3 * sizeof(Vertex) * shape_.vertex_count());
    const Partition cycles = properties::region_components(shape_, holds_time, states_.poll());
    std::vector<bool> exits = std::move(holds_time);
    exits.flip();
    if (properties::closed_components(shape_, cycles, exits).size() == 0) {
      return;
    }
    std::vector<bool> is_frozen = properties::trapped_vertices(shape_, exits, states_.poll());
    for (Vertex vertex = 0; vertex < is_frozen.size(); ++vertex) {
      is_frozen[vertex] = is_frozen[vertex] && states_.state_traits(vertex).timer_runs;
    }
    refute(is_frozen, finding);
  }

  void judge_coming_to_rest(PropertyFinding& finding) {
    const Partition& closed = routines();
    std::vector<bool> is_trapped(shape_.vertex_count());
    for (std::size_t index = 0; index < closed.size(); ++index) {
      if (std::ranges::none_of(closed[index], [&](Vertex vertex) { return is_between_rounds(vertex); })) {
        std::ranges::for_each(closed[index], [&](Vertex vertex) { is_trapped[vertex] = true; });
      }
    }
    refute(is_trapped, finding);
  }

  void judge_final(const ir::Property& property, PropertyFinding& finding, PropertyFinding& errors) {
    std::vector<bool> is_false(shape_.vertex_count());
    std::vector<bool> fails(shape_.vertex_count());
    for (const Vertex vertex : routines().vertices) {
      if (is_between_rounds(vertex)) {
        is_false[vertex] = binding_with(Truth::False, property, vertex).has_value();
        fails[vertex] = binding_with(Truth::Failed, property, vertex).has_value();
      }
    }
    if (errors.status != Status::Refuted) {
      refute(fails, errors);
    }
    if (finding.status == Status::Refuted) {
      return;
    }
    if (const std::optional<Vertex> end = refute(is_false, finding)) {
      finding.binding = states_.symmetry().map_binding(to_actual_, property.parameters,
                                                       binding_with(Truth::False, property, *end).value());
    }
  }

 private:
  [[nodiscard]] bool is_between_rounds(Vertex vertex) const {
    return states_.state_traits(vertex).between_rounds;
  }

  template <typename Test>
  [[nodiscard]] std::vector<bool> where(const Test& test) const {
    std::vector<bool> vertices(shape_.vertex_count());
    for (Vertex vertex = 0; vertex < vertices.size(); ++vertex) {
      vertices[vertex] = test(states_.state_traits(vertex));
    }
    return vertices;
  }

  /// The components that only a disturbance can leave.
  const Partition& routines() {
    if (!routines_) {
      const std::vector<bool> exits = where([](StateTraits traits) { return traits.has_unseen_sequel; });
      routines_ =
          properties::closed_components(shape_, states_.undisturbed_cycles(), exits, &states_.undisturbed());
    }
    return *routines_;
  }

  std::optional<ir::Arguments> binding_with(Truth wanted, const ir::Property& property, Vertex vertex) {
    Successors& successors = states_.successors(0);
    const ir::Word* state = successors.state(vertex);
    for (std::size_t number = 0; number < property.parameters.binding_count(); ++number) {
      ir::Arguments binding = property.parameters.binding(number);
      const Truth truth = successors.expander().evaluate(property.condition, binding, state);
      if (truth == Truth::Interrupted) {
        throw Stopped{};
      }
      if (truth == wanted) {
        return binding;
      }
    }
    return std::nullopt;
  }

  /// If some vertex is bad, refutes `finding` with a shortest run to one, and returns that vertex.
  std::optional<Vertex> refute(const std::vector<bool>& is_bad, PropertyFinding& finding) {
    if (std::ranges::find(is_bad, true) == is_bad.end()) {
      return std::nullopt;
    }
    const Charge charge(states_.memory(), 3 * sizeof(Vertex) * shape_.vertex_count());
    properties::Valuation valuation{.form = ir::ProgressForm::AlwaysEventually, .goal = is_bad};
    valuation.goal.flip();
    const properties::Stem stem = properties::BadRegion(shape_, valuation, states_.poll())
                                      .shortest_stem([](Vertex) { return true; })
                                      .value();
    finding = {.status = Status::Refuted, .path = run_along(states_, stem, to_actual_)};
    return stem.end;
  }

  StateGraph& states_;
  const properties::Digraph& shape_;
  std::optional<Partition> routines_;
  /// From stored names to actual ones, at the end of the latest refutation's path.
  Permutation to_actual_;
};

}  // namespace

void judge_resting(StateGraph& states, const std::vector<RestQuestion>& questions, PropertyFinding& errors) {
  RestChecker judge(states);
  for (const auto& [property, finding] : questions) {
    if (property->kind == ir::PropertyKind::NoTimelock) {
      judge.judge_time(*finding);
    } else if (property->kind == ir::PropertyKind::ComesToRest) {
      judge.judge_coming_to_rest(*finding);
    } else {
      judge.judge_final(*property, *finding, errors);
    }
  }
}

}  // namespace trawl::checker::progress
