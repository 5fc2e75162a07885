#include "checker/symbolic/time/zones.h"

#include <algorithm>
#include <cassert>

#include "checker/symbolic/time/matrix.h"

namespace trawl::checker::symbolic {
namespace {

/// Holds the old value of a timer while it is compared with the new one.
constexpr TimerId spare = origin - 1;

/// The zone as a system of atoms, in which the units left on its timers are variables after the unknowns.
std::vector<Term> atoms_of(const Zone& zone) {
  const auto left = [&](std::size_t slot) {
    return slot == 0 ? Term{} : Term::of_unknown(zone.values->sample.size() + slot - 1);
  };
  std::vector<Term> atoms = zone.values->atoms;
  for (const Zone::Bound& bound : zone.bounds) {
    atoms.push_back(
        at_most(left(bound.cell / zone.slot_count()) - left(bound.cell % zone.slot_count()), bound.limit));
  }
  return atoms;
}

/// Whether, at the sample of its values, no bound is looser than a path of two others and no cycle is
/// negative.
[[maybe_unused]] bool is_closed(const Zone& zone) {
  const std::size_t slots = zone.slot_count();
  std::vector<Wide> least(slots * slots, Wide{1} << 125U);
  for (const Zone::Bound& bound : zone.bounds) {
    least[bound.cell] = std::min(least[bound.cell], bound.limit.at(zone.values->sample));
  }
  for (std::size_t cell = 0; cell < least.size(); ++cell) {
    const std::size_t row = cell / slots;
    const std::size_t column = cell % slots;
    for (std::size_t via = 0; via < slots; ++via) {
      if (least[row * slots + via] + least[via * slots + column] < (row == column ? 0 : least[cell])) {
        return false;
      }
    }
  }
  return true;
}

/// Whether `outer` includes `inner` at one assignment, which refutes most inclusions.
bool includes_at(const Zone& outer, const Zone& inner, const Assignment& values) {
  auto first = inner.bounds.begin();
  for (const Zone::Bound& bound : outer.bounds) {
    while (first->cell < bound.cell) {
      ++first;
    }
    const Wide limit = bound.limit.at(values);
    auto own = first;
    while (own->limit.at(values) > limit) {
      if (++own == inner.bounds.end() || own->cell != bound.cell) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

const Zone* Zones::finish(Matrix& matrix) {
  const Zone* zone = matrix.is_empty() ? nullptr : zones_.intern(matrix.to_zone());
  assert(!checks_zones_ || zone == nullptr || is_closed(*zone));
  return zone;
}

const Zone* Zones::restrict(const Zone* zone, const Constraint* guard) {
  const Constraint* values = constraints_.intersect(zone->values, guard);
  if (values == nullptr || values == zone->values) {
    return values == nullptr ? nullptr : zone;
  }
  return restrictions_.get({zone, values}, [&] {
    Matrix matrix(constraints_, *zone);
    matrix.restrict(guard);
    return finish(matrix);
  });
}

const Zone* Zones::at_least(const Zone* zone, const UnitsLeft& mark) {
  Matrix matrix(constraints_, *zone);
  matrix.at_least(mark.timer, mark.units);
  return finish(matrix);
}

const Zone* Zones::at_most(const Zone* zone, const UnitsLeft& mark) {
  Matrix matrix(constraints_, *zone);
  matrix.at_most(mark.timer, mark.units);
  return finish(matrix);
}

const Zone* Zones::apply(const Zone* zone, const Effect* effect) {
  if (!effect->touches_timers()) {
    return restrict(zone, effect->guard);
  }
  return applications_.get({zone, effect}, [&] {
    Matrix matrix(constraints_, *zone);
    matrix.restrict(effect->guard);
    for (const TimerId timer : effect->ends) {
      matrix.forget(timer);
    }
    for (const Restart& start : effect->starts) {
      matrix.start(start);
    }
    if (!effect->renaming.empty()) {
      matrix.rename_all(effect->renaming);
    }
    return finish(matrix);
  });
}

const std::vector<const Zone*>& Zones::apply_with_change(const Zone* zone, const Effect* effect) {
  assert(effect->ends.empty() && effect->renaming.empty());
  return changes_.get({zone, effect}, [&] {
    std::vector<const Zone*> results;
    for (const Restart& changed : effect->starts) {
      Matrix restarted(constraints_, *zone);
      restarted.restrict(effect->guard);
      restarted.rename(changed.timer, spare);
      for (const Restart& start : effect->starts) {
        restarted.start(start);
      }
      for (const auto& [less, more] : {std::pair(spare, changed.timer), std::pair(changed.timer, spare)}) {
        Matrix matrix = restarted;
        matrix.constrain(less, more, {-1});
        matrix.forget(spare);
        if (const Zone* result = finish(matrix)) {
          results.push_back(result);
        }
      }
    }
    return results;
  });
}

const Zone* Zones::rename(const Zone* zone, const Effect* effect) {
  if (effect->renaming.empty()) {
    return zone;
  }
  return renamings_.get({zone, effect}, [&] {
    Matrix matrix(constraints_, *zone);
    matrix.rename_all(effect->renaming);
    return finish(matrix);
  });
}

const Zone* Zones::wait(const Zone* zone, std::span<const UnitsLeft> floors) {
  const auto compute = [&] {
    Matrix matrix(constraints_, *zone);
    matrix.wait();
    for (const UnitsLeft& floor : floors) {
      matrix.at_least(floor.timer, floor.units);
    }
    return finish(matrix);
  };
  return floors.empty() ? waits_.get({zone}, compute) : compute();
}

const std::vector<Tick>& Zones::ticks(const Zone* zone) {
  return ticks_.get({zone}, [&] {
    Matrix matrix(constraints_, *zone);
    matrix.tick();
    std::vector<Tick> ticks;
    add_ticks(std::move(matrix), zone->timers, {}, ticks);
    return ticks;
  });
}

void Zones::add_ticks(Matrix matrix, std::span<const TimerId> undecided, Timers expiring,
                      std::vector<Tick>& ticks) {
  if (matrix.is_empty()) {
    return;
  }
  if (undecided.empty()) {
    ticks.push_back({std::move(expiring), finish(matrix)});
    return;
  }
  const TimerId timer = undecided.front();
  Matrix still_running = matrix;
  still_running.at_least(timer, {1});
  add_ticks(std::move(still_running), undecided.subspan(1), expiring, ticks);

  matrix.at_most(timer, {0});
  matrix.forget(timer);
  expiring.push_back(timer);
  add_ticks(std::move(matrix), undecided.subspan(1), std::move(expiring), ticks);
}

bool Zones::decide_inclusion(const Zone* outer, const Zone* inner) {
  assert(outer->timers == inner->timers);
  const Assignment& sample = inner->values->sample;
  const bool follows =
      outer->values->contains(sample) && includes_at(*outer, *inner, sample) &&
      constraints_.includes(outer->values, inner->values) &&
      (sample.empty() || inclusions_.get({outer, inner}, [&] { return bounds_include(*outer, *inner); }));
  Solver& solver = constraints_.solver();
  return solver.confirms_shortcuts() ? solver.confirmed(follows, atoms_of(*inner), atoms_of(*outer))
                                     : follows;
}

bool Zones::bounds_include(const Zone& outer, const Zone& inner) {
  return std::ranges::all_of(outer.bounds, [&](const Zone::Bound& bound) {
    std::vector<Term> all_looser;
    for (const Zone::Bound& own :
         std::ranges::equal_range(inner.bounds, bound.cell, {}, &Zone::Bound::cell)) {
      if (constraints_.implies(inner.values, bound.limit - own.limit)) {
        return true;
      }
      all_looser.push_back(less_than(bound.limit, own.limit));
    }
    return all_looser.size() > 1 && !constraints_.allows(inner.values, all_looser);
  });
}

void Zones::add_to(SolverStatistics& statistics) const {
  restrictions_.add_to(statistics);
  applications_.add_to(statistics);
  renamings_.add_to(statistics);
  waits_.add_to(statistics);
  changes_.add_to(statistics);
  ticks_.add_to(statistics);
  inclusions_.add_to(statistics);
}

}  // namespace trawl::checker::symbolic
