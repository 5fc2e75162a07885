#include "tests/differential/harness/naive/judge.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tests/differential/harness/naive/cycles.h"
#include "tests/differential/harness/naive/timing.h"
#include "tests/differential/harness/naive/traps.h"

namespace harness::naive {
namespace {

/// Adds what one binding of a property shows to a judgement.
class Judge {
 public:
  Judge(const Graph& graph, const Property& property, const Values& binding, Judgement& judgement)
      : graph_(graph), property_(property), binding_(binding), judgement_(judgement) {}

  void run() {
    switch (property_.claim) {
      case Claim::Invariant:
      case Claim::Final:
        return check_states();
      case Claim::Step:
        return check_steps();
      case Claim::Reachable:
        judgement_.refuted |= where(property_.code.body, false) == VertexSet(graph_.vertices.size(), false);
        return;
      case Claim::Rate:
        judgement_.refuted |= exceeds_rate(graph_, property_, duration());
        return;
      case Claim::Stops:
        return check_stops();
      default:
        return check_progress();
    }
  }

 private:
  /// `steps` is the length of the run that leads here.
  bool holds(const Node& condition, bool on_error, std::size_t steps, const State& state,
             const State* old_state = nullptr) {
    const std::optional<Value> value =
        evaluate(graph_.world, property_.code, condition, binding_, state, old_state);
    if (!value) {
      shorten(judgement_.error, steps);
    }
    return value ? value->number != 0 : on_error;
  }

  VertexSet where(const Node& condition, bool on_error) {
    VertexSet set;
    for (const Vertex& vertex : graph_.vertices) {
      set.push_back(holds(condition, on_error, vertex.depth, vertex.state));
    }
    return set;
  }

  [[nodiscard]] std::int64_t duration() const {
    return evaluate(graph_.world, property_.code, property_.duration, binding_, State{}).value().number;
  }

  void require(std::size_t steps, const State& state, const State* old_state = nullptr) {
    if (!holds(property_.code.body, true, steps, state, old_state)) {
      judgement_.refuted = true;
      shorten(judgement_.counterexample, steps);
    }
  }

  void check_states() {
    const VertexSet is_judged =
        property_.claim == Claim::Final ? states_at_rest(graph_) : VertexSet(graph_.vertices.size(), true);
    for (std::size_t number = 0; number < is_judged.size(); ++number) {
      if (is_judged[number]) {
        require(graph_.vertices[number].depth, graph_.vertices[number].state);
      }
    }
  }

  /// It looks for a fair run without optional actions, where starting the watched one is a further duty.
  void check_stops() {
    Graph calm = graph_;
    const Duty repetition = calm.first_pick() + calm.pick_count++;
    const auto action_of = [&](const Edge& edge) {
      return edge.actor == calm.clock() ? nullptr : calm.instances[edge.actor].action;
    };
    for (Vertex& vertex : calm.vertices) {
      vertex.owed.insert(repetition);
      vertex.firmly_owed.insert(repetition);
      std::erase_if(vertex.edges,
                    [&](const Edge& edge) { return action_of(edge) && action_of(edge)->is_optional; });
      for (Edge& edge : vertex.edges) {
        if (edge.starts && action_of(edge)->name == property_.action) {
          edge.picks.push_back(repetition);
        }
      }
    }
    const VertexSet everywhere(calm.vertices.size(), true);
    judgement_.refuted = has_fair_cycle(calm, everywhere, everywhere, Fairness::Full);
    judgement_.doubtful = !judgement_.refuted && has_fair_cycle(calm, everywhere, everywhere, Fairness::Firm);
  }

  void check_steps() {
    for (const Vertex& vertex : graph_.vertices) {
      std::set<std::size_t> seen;
      for (const Edge& edge : vertex.edges) {
        if (seen.insert(edge.to).second) {
          require(vertex.depth + 1, graph_.vertices[edge.to].state, &vertex.state);
        }
      }
    }
  }

  /// The states from which the goal must follow.
  VertexSet triggers() {
    if (property_.claim == Claim::LeadsTo || property_.claim == Claim::Within) {
      return where(property_.trigger, false);
    }
    VertexSet set;
    for (const Vertex& vertex : graph_.vertices) {
      set.push_back(property_.claim != Claim::Eventually || vertex.depth == 0);
    }
    return set;
  }

  /// What `starts` reach without meeting the goal.
  [[nodiscard]] VertexSet waiting(const VertexSet& starts, const VertexSet& goal) const {
    VertexSet reached(starts.size());
    std::vector<std::size_t> pending;
    for (std::size_t vertex = 0; vertex < starts.size(); ++vertex) {
      if (starts[vertex]) {
        pending.push_back(vertex);
      }
    }
    while (!pending.empty()) {
      const std::size_t vertex = pending.back();
      pending.pop_back();
      if (goal[vertex] || reached[vertex]) {
        continue;
      }
      reached[vertex] = true;
      for (const Edge& edge : graph_.vertices[vertex].edges) {
        pending.push_back(edge.to);
      }
    }
    return reached;
  }

  void check_progress() {
    const VertexSet goal = where(property_.code.body, true);
    const VertexSet trigger = triggers();
    const VertexSet bad = waiting(trigger, goal);
    for (std::size_t vertex = 0; vertex < bad.size(); ++vertex) {
      judgement_.refuted |= bad[vertex] && graph_.vertices[vertex].quiescent;
    }
    if (property_.claim == Claim::Within) {
      judgement_.refuted |= misses_deadline(graph_, trigger, goal, duration());
    }

    const VertexSet region = property_.claim == Claim::EventuallyAlways ? VertexSet(bad.size(), true) : bad;
    const auto has_cycle = [&](Fairness fairness) { return has_fair_cycle(graph_, region, bad, fairness); };
    if (judgement_.refuted || !has_cycle(Fairness::None)) {
      return;
    }
    judgement_.refuted = has_cycle(Fairness::Full);
    if (!judgement_.refuted) {
      judgement_.doubtful |= has_cycle(Fairness::Firm);
      judgement_.needs_fairness = true;
      judgement_.needs_strong_fairness |= has_cycle(Fairness::AllWeak);
      judgement_.needs_fair_choice |= graph_.pick_count != 0 && has_cycle(Fairness::NoPicks);
    }
  }

  const Graph& graph_;
  const Property& property_;
  const Values& binding_;
  Judgement& judgement_;
};

}  // namespace

Judgement judge(const Graph& graph, const Property& property) {
  Judgement judgement;
  for (const Values& binding : bindings(property.code)) {
    Judge(graph, property, binding, judgement).run();
  }
  return judgement;
}

Verdict verdict_of(const Graph& graph, Claim claim, const Judgement& judgement) {
  if (claim == Claim::Reachable) {
    if (!judgement.refuted) {
      return Verdict::Holds;
    }
    return graph.has_unallowed_cut ? Verdict::Unknown : Verdict::Violated;
  }
  if (judgement.refuted) {
    return Verdict::Violated;
  }
  return judgement.doubtful || graph.has_unallowed_cut ? Verdict::Unknown : Verdict::Holds;
}

Verdict Answer::verdict(std::size_t property) const {
  const std::vector<Property>& properties = graph.world.model->properties;
  const Claim claim = property < properties.size() ? properties[property].claim : Claim::Invariant;
  return verdict_of(graph, claim, judgements[property]);
}

std::vector<Answer> answer(std::vector<Graph> graphs) {
  std::vector<Answer> answers;
  for (Graph& graph : graphs) {
    std::vector<Judgement> judgements;
    Shortest error = graph.error;
    for (const Property& property : graph.world.model->properties) {
      judgements.push_back(judge(graph, property));
      shorten(error, judgements.back().error);
    }
    judgements.push_back({.refuted = error.has_value(), .counterexample = error});
    answers.push_back({std::move(graph), std::move(judgements)});
  }
  return answers;
}

Verdict property_verdict(std::span<const Answer> answers, std::size_t property) {
  Verdict verdict = Verdict::Holds;
  for (const Answer& one : answers) {
    verdict = std::max(verdict, one.verdict(property));
  }
  return verdict;
}

Verdict run_verdict(std::span<const Answer> answers) {
  Verdict verdict = Verdict::Holds;
  for (std::size_t property = 0; property < answers.front().judgements.size(); ++property) {
    verdict = std::max(verdict, property_verdict(answers, property));
  }
  return verdict;
}

}  // namespace harness::naive
