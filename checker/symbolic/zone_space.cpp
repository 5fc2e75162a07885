#include "checker/symbolic/zone_space.h"

#include "checker/symbolic/automaton/cells.h"
#include "checker/symbolic/steps.h"

namespace trawl::checker::symbolic {

void StateSpace::begin() {
  const Context& context = automaton_.context();
  const Node before{.zone = context.zones.without_timers(context.constraints.everything())};
  const Node* const source = &before;
  const Behaviour& beginning = automaton_.beginning();
  graph_.begin({&source, 1}, [&](const Node&, std::vector<Node>& nodes) {
    for (const Edge& edge : beginning.edges) {
      context.poll();
      arrive(nullptr, edge, context.zones.apply(before.zone, edge.effect), nodes);
    }
  });
  has_begun_ = true;
  report();
}

void StateSpace::advance() {
  Zones& zones = automaton_.context().zones;
  graph_.advance([&](const Node& node, std::vector<Node>& nodes) {
    for_each_step(automaton_, node, [&](const Edge& edge, const Zone* zone) {
      const bool stays = only_waits(edge) && edge.target == node.location && zones.includes(node.zone, zone);
      if (!stays) {
        arrive(&node, edge, zone, nodes);
      }
    });
  });
  depth_ += graph_.frontier().empty() ? 0 : 1;
  report();
}

void StateSpace::arrive(const Node* parent, const Edge& edge, const Zone* zone, std::vector<Node>& nodes) {
  const Context& context = automaton_.context();
  thread_local std::vector<Cell> cells;
  settle(context.constraints, context.zones, automaton_.behaviour(edge.target), zone, Detail::Urgency, cells);
  for (const Cell& cell : cells) {
    nodes.push_back({.location = edge.target,
                     .zone = cell.zone,
                     .parent = parent,
                     .entry = {&edge},
                     .can_wait = cell.can_wait});
  }
}

void StateSpace::report() {
  Watchdog& watchdog = automaton_.context().watchdog;
  watchdog.report_states(graph_.nodes().size());
  watchdog.report_depth(depth_);
}

}  // namespace trawl::checker::symbolic
