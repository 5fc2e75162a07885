#include "checker/symbolic/automaton/cells.h"

namespace trawl::checker::symbolic {
namespace {

/// Splits cells by one reason for readiness.
struct CellSplitter {
  Constraints& constraints;
  Zones& zones;
  const Readiness& readiness;
  Detail detail;
  std::vector<ZoneCell>& cells;

  void split(std::size_t position) {
    ZoneCell& cell = cells[position];
    const bool already_known =
        detail == Detail::Urgency
            ? !cell.can_wait
            : !cell.ready.empty() && cell.ready.back().instance == readiness.ready.instance;
    const Zone* inside = already_known ? nullptr : zones.restrict(cell.zone, readiness.where);
    if (inside == nullptr) {
      return;
    }
    if (inside != cell.zone) {
      const ZoneCell whole = cell;
      cell.zone = inside;
      for (const Constraint* outside : constraints.subtract(whole.zone->values, readiness.where)) {
        add(whole, zones.restrict(whole.zone, outside));
      }
    }
    if (readiness.unchanged_at.empty()) {
      mark_ready(cells[position]);
    } else {
      split_at_marks(position);
    }
  }

  /// Leaves at `position` the points that are at every mark, or no zone if there are none.
  void split_at_marks(std::size_t position) {
    ZoneCell rest = cells[position];
    for (const UnitsLeft& mark : readiness.unchanged_at) {
      const UnitsLeft above{mark.timer, mark.units + Term{1}};
      if (add(rest, zones.at_most(rest.zone, {mark.timer, mark.units - Term{1}}))) {
        mark_ready(cells.back());
      }
      if (add(rest, zones.at_least(rest.zone, above))) {
        mark_ready(cells.back());
        cells.back().floors.push_back(above);
      }
      const Zone* not_below = zones.at_least(rest.zone, mark);
      rest.zone = not_below == nullptr ? nullptr : zones.at_most(not_below, mark);
      rest.floors.push_back(mark);
      if (rest.zone == nullptr) {
        break;
      }
    }
    cells[position] = std::move(rest);
  }

  bool add(const ZoneCell& like, const Zone* zone) {
    if (zone != nullptr) {
      cells.push_back(like);
      cells.back().zone = zone;
    }
    return zone != nullptr;
  }

  void mark_ready(ZoneCell& cell) const {
    cell.can_wait = cell.can_wait && !readiness.is_urgent;
    if (detail != Detail::Urgency) {
      cell.ready.push_back(readiness.ready);
    }
  }
};

bool matters(const Readiness& readiness, Detail detail) {
  return readiness.is_urgent || detail == Detail::Everything ||
         (detail == Detail::Instances && readiness.unchanged_at.empty());
}

}  // namespace

void settle(Constraints& constraints, Zones& zones, const Behaviour& behaviour, const Zone* zone,
            Detail detail, std::vector<ZoneCell>& cells) {
  cells.assign(1, {.zone = zone, .can_wait = !zone->timers.empty()});
  for (const Readiness& readiness : behaviour.readiness) {
    if (!matters(readiness, detail)) {
      continue;
    }
    CellSplitter splitter{constraints, zones, readiness, detail, cells};
    for (std::size_t position = 0, count = cells.size(); position < count; ++position) {
      splitter.split(position);
    }
    std::erase_if(cells, [](const ZoneCell& cell) { return cell.zone == nullptr; });
  }
  for (ZoneCell& cell : cells) {
    if (cell.can_wait) {
      cell.zone = zones.wait(cell.zone, cell.floors);
    }
  }
}

}  // namespace trawl::checker::symbolic
