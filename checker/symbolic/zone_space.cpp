#include "checker/symbolic/zone_space.h"

#include "checker/symbolic/automaton/cells.h"

namespace trawl::checker::symbolic {

void ZoneSpace::begin() {
  const SymbolicContext& context = automaton_.context();
  const ZoneNode before{.zone = context.zones.without_timers(context.constraints.everything())};
  const ZoneNode* const source = &before;
  const Behaviour& beginning = automaton_.beginning();
  graph_.begin({&source, 1}, [&](const ZoneNode&, std::vector<ZoneNode>& nodes) {
    for (const Transition& edge : beginning.edges) {
      context.poll();
      arrive(nullptr, edge, context.zones.apply(before.zone, edge.effect), nodes);
    }
  });
  has_begun_ = true;
  report();
}

void ZoneSpace::advance() {
  Zones& zones = automaton_.context().zones;
  graph_.advance([&](const ZoneNode& node, std::vector<ZoneNode>& nodes) {
    for_each_step(automaton_, node, [&](const Transition& edge, const Zone* zone) {
      const bool stays = only_waits(edge) && edge.target == node.location && zones.includes(node.zone, zone);
      if (!stays) {
        arrive(&node, edge, zone, nodes);
      }
    });
  });
  depth_ += graph_.frontier().empty() ? 0 : 1;
  report();
}

void ZoneSpace::arrive(const ZoneNode* parent, const Transition& edge, const Zone* zone,
                       std::vector<ZoneNode>& nodes) {
  const SymbolicContext& context = automaton_.context();
  thread_local std::vector<ZoneCell> cells;
  settle(context.constraints, context.zones, automaton_.behaviour(edge.target), zone, Detail::Urgency, cells);
  for (const ZoneCell& cell : cells) {
    nodes.push_back({.location = edge.target,
                     .zone = cell.zone,
                     .parent = parent,
                     .entry = {&edge},
                     .can_wait = cell.can_wait});
  }
}

void ZoneSpace::report() {
  Watchdog& watchdog = automaton_.context().watchdog;
  watchdog.report_states(graph_.nodes().size());
  watchdog.report_depth(depth_);
}

}  // namespace trawl::checker::symbolic
