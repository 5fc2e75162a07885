// Each node is cut down to where a bad run may stay, and split until fairness demands the same at all its
// points.
#include "checker/symbolic/bad_runs.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "checker/symbolic/automaton/cells.h"

namespace trawl::checker::symbolic {

using ir::ProgressForm;
using ir::PropertyKind;

BadRuns::BadRuns(const BadRunQuery& query, std::span<const ZoneNode* const> reachable)
    : query_(query),
      context_(query.automaton.context()),
      is_exact_(false),
      graph_(context_, Merging::InclusionWithLinks) {
  graph_.begin(reachable, [&](const ZoneNode& source, std::vector<ZoneNode>& nodes) { seed(source, nodes); });
}

BadRuns::BadRuns(const BadRunQuery& query, std::span<const ZoneNode* const> suspects, Filter follows)
    : query_(query),
      context_(query.automaton.context()),
      is_exact_(true),
      follows_(std::move(follows)),
      graph_(context_, Merging::Equality) {
  graph_.begin(suspects, [&](const ZoneNode& source, std::vector<ZoneNode>& nodes) {
    arrive({.location = source.location, .zone = source.zone, .parent = &source}, {}, nodes);
  });
}

void BadRuns::seed(const ZoneNode& source, std::vector<ZoneNode>& nodes) {
  const ir::Property& property = query_.property;
  if (property.kind == PropertyKind::Progress && property.form == ProgressForm::Eventually &&
      source.parent != nullptr) {
    return;
  }
  ZoneNode seed{.location = source.location, .zone = source.zone, .parent = &source};
  if (!property.trigger) {
    arrive(seed, {}, nodes);
    return;
  }
  for (const Answer& answer : answers(triggers_, *property.trigger, source.location)) {
    seed.zone = answer.truth == Truth::True ? context_.zones.restrict(source.zone, answer.where) : nullptr;
    if (seed.zone != nullptr) {
      arrive(seed, {}, nodes);
    }
  }
}

void BadRuns::advance() {
  graph_.advance([&](const ZoneNode& node, std::vector<ZoneNode>& nodes) {
    for_each_step(query_.automaton, node,
                  [&](const Transition& edge, const Zone* zone) { step(node, edge, zone, nodes); });
  });
}

void BadRuns::step(const ZoneNode& node, const Transition& edge, const Zone* zone,
                   std::vector<ZoneNode>& nodes) {
  if (query_.property.kind == PropertyKind::Progress ? !query_.fairness.may_repeat(edge.instance)
                                                     : edge.is_disturbance) {
    return;
  }
  if (!is_exact_) {
    arrive({.location = edge.target, .zone = zone, .parent = &node, .entry = {&edge}}, {}, nodes);
  } else if (follows_(edge, *zone)) {
    step_exactly(node, edge, zone, nodes);
  }
}

void BadRuns::step_exactly(const ZoneNode& node, const Transition& edge, const Zone* zone,
                           std::vector<ZoneNode>& nodes) {
  ZoneNode next{.location = edge.target, .zone = zone, .parent = &node, .entry = {&edge}};
  Timers pending = node.label->pending;
  if (only_waits(edge)) {
    if (pending.empty()) {
      arrive(next, zone->timers, nodes);
      return;
    }
    // All that is left to do is to cross into another cell.
    std::vector<ZoneNode> reached;
    arrive(next, pending, reached);
    std::ranges::copy_if(reached, std::back_inserter(nodes), [&](const ZoneNode& other) {
      return !context_.zones.includes(node.zone, other.zone);
    });
    return;
  }

  const Effect& effect = *edge.effect;
  std::erase_if(pending, [&](TimerId timer) {
    return std::ranges::count(effect.ends, timer) +
               std::ranges::count(effect.starts, timer, &Restart::timer) >
           0;
  });
  // Where the clock is owed, a step that nobody owes cannot make a cycle fair, so it need not change
  // anything.
  const auto is_never_owed = [&] {
    const ir::Program& program = context_.program;
    const ir::Action& action = program.action_of(edge.instance);
    return action.is_optional && !action.is_urgent && action.pause_bits == 0;
  };
  if (!edge.only_restarts || (node.can_wait && is_never_owed())) {
    arrive(next, pending, nodes);
    return;
  }
  next.entry.must_change = true;
  for (const Zone* changed : context_.zones.apply_with_change(node.zone, &effect)) {
    next.zone = changed;
    arrive(next, pending, nodes);
  }
}

/// Adds the parts of `like` in which a bad run may stay.
void BadRuns::arrive(const ZoneNode& like, const Timers& pending, std::vector<ZoneNode>& nodes) {
  thread_local std::vector<ZoneCell> cells;
  const ir::Property& property = query_.property;
  const bool stays_anywhere =
      property.kind == PropertyKind::Final || property.form == ProgressForm::EventuallyAlways;
  for (const Answer& goal :
       property.is_built_in() ? always_false_ : answers(goals_, property.condition, like.location)) {
    if (goal.truth != Truth::False && !stays_anywhere) {
      continue;
    }
    const Zone* zone = context_.zones.restrict(like.zone, goal.where);
    if (zone == nullptr) {
      continue;
    }
    settle(context_.constraints, context_.zones, query_.automaton.behaviour(like.location), zone,
           is_exact_ ? Detail::Everything : Detail::Instances, cells);
    for (const ZoneCell& cell : cells) {
      properties::Demands demands = query_.fairness.demands(cell.ready, !zone->timers.empty());
      const bool witnesses = is_witness(goal.truth, demands, like.location);
      if (!witnesses && !stays_anywhere) {
        continue;
      }
      ZoneNode& node = nodes.emplace_back(like);
      node.zone = cell.zone;
      node.can_wait = cell.can_wait;
      node.label = labels_.intern({std::move(demands), witnesses, pending});
    }
  }
}

bool BadRuns::is_witness(Truth goal, const properties::Demands& demands, const Location* location) const {
  if (query_.property.kind == PropertyKind::Progress) {
    return goal == Truth::False;
  }
  // A rough graph does not know whether an instance that only restarts timers is ready.
  const bool may_be_either =
      !is_exact_ && std::ranges::any_of(query_.automaton.behaviour(location).readiness,
                                        [](const Readiness& each) { return !each.unchanged_at.empty(); });
  return goal != Truth::True && !demands.quiescent &&
         (may_be_either || demands.between_rounds == (query_.property.kind == PropertyKind::Final));
}

const std::vector<Answer>& BadRuns::answers(Memo<std::vector<Answer>>& memo, ir::FunctionId function,
                                            const Location* location) {
  return memo.get({location}, [&] {
    return query_.automaton.runner().evaluate(function, query_.binding, context_.constraints.everything(),
                                              location->state.data());
  });
}

BadRuns::Snapshot BadRuns::snapshot() const {
  Snapshot snapshot;
  properties::LabelledGraph& graph = snapshot.graph;
  std::unordered_map<const Label*, properties::DemandsId> demands;
  std::map<std::pair<ir::InstanceId, ir::Marks>, properties::TakenId> taken;
  auto link = graph_.links().begin();
  for (const ZoneNode& node : graph_.nodes()) {
    if (!demands.contains(node.label)) {
      demands[node.label] = graph.intern(node.label->demands);
    }
    graph.add_vertex(demands[node.label]);
    snapshot.witnesses.push_back(node.label->is_witness);
    for (; link != graph_.links().end() && link->source == node.number; ++link) {
      const Transition& edge = *link->entry.edge;
      const auto [known, is_new] = taken.try_emplace({edge.instance, edge.marks});
      if (is_new) {
        known->second = graph.intern(query_.fairness.taken_by(edge.instance, edge.marks));
      }
      graph.add_edge(link->target, known->second);
    }
  }
  return snapshot;
}

}  // namespace trawl::checker::symbolic
