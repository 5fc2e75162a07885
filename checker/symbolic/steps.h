// The steps of the symbolic search, before their results are split into cells.
#pragma once

#include <vector>

#include "checker/symbolic/zone_graph.h"

namespace trawl::checker::symbolic {

/// Calls `visit(edge, zone)` with each edge that some point of `node` can take, time included, and the points
/// that it leads to.
template <class Visit>
void for_each_step(Automaton& automaton, const ZoneNode& node, const Visit& visit) {
  Zones& zones = automaton.context().zones;
  for (const Transition& edge : automaton.behaviour(node.location).edges) {
    if (const Zone* zone = zones.apply(node.zone, edge.effect)) {
      visit(edge, zone);
    }
  }
  if (node.can_wait) {
    for (const Tick& tick : zones.ticks(node.zone)) {
      const Transition& edge = automaton.passage(node.location, tick.expiring).edge;
      visit(edge, zones.rename(tick.zone, edge.effect));
    }
  }
}

/// Whether it is a unit of time in which no timer expires.
inline bool only_waits(const Transition& edge) {
  return edge.instance == ir::time_passes && edge.effect->ends.empty();
}

}  // namespace trawl::checker::symbolic
