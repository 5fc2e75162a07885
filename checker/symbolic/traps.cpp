// Starts by taking every busy location for a trap, and removes the assignments under which a step leads out,
// until nothing changes.
#include "checker/symbolic/traps.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace trawl::checker::symbolic {
namespace {

enum class Escape : std::uint8_t { TimeCanPass, Halts };

/// For each location, the assignments under which it may be unable to escape: a greatest fixed point.
class Traps {
 public:
  Traps(ZoneSpace& space, Escape escape)
      : automaton_(space.automaton()),
        context_(automaton_.context()),
        constraints_(context_.constraints),
        escape_(escape) {
    std::vector<const Location*> order;
    for (const ZoneNode& node : space.graph().nodes()) {
      context_.poll();
      const auto [entry, is_new] = places_.try_emplace(node.location);
      if (is_new) {
        order.push_back(node.location);
        entry->second.held = holding_time(automaton_.behaviour(node.location));
        entry->second.trapped = at_first(node, entry->second.held);
      }
      if (escape == Escape::Halts && node.can_wait) {
        note_expiries(node, entry->second);
      }
    }
    for (bool has_shrunk = true; has_shrunk;) {
      has_shrunk = false;
      std::erase_if(order, [&](const Location* location) { return trapped(location).empty(); });
      for (const Location* location : std::views::reverse(order)) {
        has_shrunk |= shrink(location);
      }
    }
  }

  /// The assignments of `node` that may be trapped.
  Union within(const ZoneNode& node) { return common({node.zone->values}, trapped(node.location)); }

 private:
  struct Place {
    Union trapped;
    Union held;
    /// Where waiting can lead.
    std::set<const Location*> expiries;
  };

  Union common(const Union& left, const Union& right) {
    Union both;
    for (const Constraint* one : left) {
      for (const Constraint* other : right) {
        if (const Constraint* part = constraints_.intersect(one, other)) {
          constraints_.add(both, part);
        }
      }
    }
    return both;
  }

  [[nodiscard]] const Union& trapped(const Location* location) const {
    const auto found = places_.find(location);
    return found == places_.end() ? nowhere_ : found->second.trapped;
  }

  [[nodiscard]] bool counts(bool is_disturbance) const {
    return escape_ == Escape::TimeCanPass || !is_disturbance;
  }

  /// Where some urgent instance is ready, whatever the timers have left.
  Union holding_time(const Behaviour& behaviour) {
    Union held;
    auto urgent = behaviour.readiness | std::views::filter(&Readiness::is_urgent);
    for (const Readiness& readiness : urgent) {
      // An urgent step that only restarts timers stops being ready once it has run, unless another urgent
      // step sets them to other values.
      if (readiness.unchanged_at.empty() || escape_ == Escape::Halts) {
        constraints_.add(held, readiness.where);
      }
      for (const Readiness& other : urgent) {
        add_quarrels(readiness, other, held);
      }
    }
    return held;
  }

  void add_quarrels(const Readiness& one, const Readiness& other, Union& held) {
    for (const UnitsLeft& mark : one.unchanged_at) {
      for (const UnitsLeft& rival : other.unchanged_at) {
        const Constraint* where =
            mark.timer == rival.timer ? constraints_.intersect(one.where, other.where) : nullptr;
        where = where == nullptr ? nullptr : constraints_.restrict(where, less_than(mark.units, rival.units));
        if (where != nullptr) {
          constraints_.add(held, where);
        }
      }
    }
  }

  Union at_first(const ZoneNode& node, const Union& held) {
    const Behaviour& behaviour = automaton_.behaviour(node.location);
    Union busy;
    if (escape_ == Escape::TimeCanPass) {
      busy = held;
    } else if (!node.zone->timers.empty()) {
      busy = {constraints_.everything()};
    } else {
      for (const Transition& edge : behaviour.edges) {
        if (!edge.is_disturbance) {
          constraints_.add(busy, edge.effect->guard);
        }
      }
    }
    for (const Remark& remark : behaviour.remarks) {
      const bool ends_early =
          remark.kind == RemarkKind::Cut || (remark.kind == RemarkKind::Error && !remark.in_property);
      if (ends_early && counts(remark.is_disturbance)) {
        busy = constraints_.subtract(std::move(busy), {remark.where});
      }
    }
    return busy;
  }

  void note_expiries(const ZoneNode& node, Place& place) {
    for (const Tick& tick : context_.zones.ticks(node.zone)) {
      if (!tick.expiring.empty()) {
        place.expiries.insert(automaton_.passage(node.location, tick.expiring).edge.target);
      }
    }
  }

  bool shrink(const Location* location) {
    context_.poll();
    Place& place = places_.at(location);
    Union left = place.trapped;
    for (const Transition& edge : automaton_.behaviour(location).edges) {
      if (!left.empty() && counts(edge.is_disturbance)) {
        left = constraints_.subtract(std::move(left),
                                     constraints_.subtract(Union{edge.effect->guard}, trapped(edge.target)));
      }
    }
    if (!left.empty() && !place.expiries.empty()) {
      Union waits_in_vain = place.held;
      for (const Location* expiry : place.expiries) {
        std::ranges::copy(trapped(expiry), std::back_inserter(waits_in_vain));
      }
      left = common(left, waits_in_vain);
    }
    if (constraints_.covers(left, place.trapped)) {
      return false;
    }
    place.trapped = std::move(left);
    return true;
  }

  Automaton& automaton_;
  const SymbolicContext& context_;
  Constraints& constraints_;
  Escape escape_;
  std::unordered_map<const Location*, Place> places_;
  Union nowhere_;
};

}  // namespace

RegionFinding judge_timelock(ZoneSpace& space) {
  const SymbolicContext& context = space.automaton().context();
  Traps traps(space, Escape::TimeCanPass);
  RegionFinding decision{.finding = {.status = Status::NoCounterexample}, .is_exact = true};
  const ZoneNode* earliest = nullptr;
  Assignment values;
  for (const ZoneNode& node : space.graph().nodes()) {
    if (node.zone->timers.empty()) {
      continue;
    }
    for (const Constraint* where : traps.within(node)) {
      if (!context.constraints.add(decision.failing, where)) {
        continue;
      }
      if (Assignment smallest = context.constraints.smallest({where});
          earliest == nullptr || smallest < values) {
        earliest = &node;
        values = std::move(smallest);
      }
    }
  }
  if (earliest != nullptr) {
    const Remark arrival{.kind = RemarkKind::Witness};
    decision.finding =
        refutation(context, space.automaton().symmetry(), {.node = earliest, .remark = &arrival}, values);
  }
  return decision;
}

Union may_never_halt(ZoneSpace& space) {
  Traps traps(space, Escape::Halts);
  Union assignments;
  for (const ZoneNode& node : space.graph().nodes()) {
    for (const Constraint* where : traps.within(node)) {
      space.automaton().context().constraints.add(assignments, where);
    }
  }
  return assignments;
}

}  // namespace trawl::checker::symbolic
