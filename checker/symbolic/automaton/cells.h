// Splits a zone until it is the same at all its points which instances are ready, and lets time pass.
#pragma once

#include <vector>

#include "checker/symbolic/automaton/location.h"

namespace trawl::checker::symbolic {

/// What must be the same throughout a cell. Each includes those before it.
enum class Detail : std::uint8_t {
  /// Whether time can pass.
  Urgency,
  /// Which instances are ready, leaving out non-urgent ones that would only restart timers.
  Instances,
  Everything,
};

struct ZoneCell {
  /// With every point that waiting reaches inside the cell.
  const Zone* zone = nullptr;
  /// Whether a timer runs and no urgent instance is ready.
  bool can_wait = false;
  /// Ascending. Empty for Detail::Urgency.
  std::vector<properties::ReadyInstance> ready;
  /// Waiting leaves the cell when a timer falls below one of these.
  std::vector<UnitsLeft> floors;
};

/// Replaces `cells` by those that the points of `zone` fall into.
void settle(Constraints& constraints, Zones& zones, const Behaviour& behaviour, const Zone* zone,
            Detail detail, std::vector<ZoneCell>& cells);

}  // namespace trawl::checker::symbolic
