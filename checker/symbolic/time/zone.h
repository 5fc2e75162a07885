// Zones, which are the symbolic half of a state, and what steps do to them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "checker/symbolic/values/constraints.h"

namespace trawl::checker::symbolic {

/// An index into `Program::timers`.
using TimerId = std::uint32_t;
/// Ascending.
using Timers = std::vector<TimerId>;

/// Stands in a difference for a timer that always has 0 units left.
inline constexpr TimerId origin = std::numeric_limits<TimerId>::max();

/// A set of points, each an assignment together with the units left on every running timer. It is interned
/// and never empty; a null pointer stands for the empty set.
///
/// The origin has slot 0, and the timers follow. Each pair of slots is bounded by the least of one or more
/// terms. For each assignment in `values` those bounds have a solution, and none can be lowered without
/// losing one.
struct Zone {
  /// `left(cell / slot_count()) - left(cell % slot_count()) <= limit`.
  struct Bound {
    std::uint32_t cell = 0;
    Term limit;

    bool operator==(const Bound&) const = default;
    [[nodiscard]] std::size_t hash() const { return limit.hash(); }
  };

  const Constraint* values = nullptr;
  Timers timers;
  /// Sorted.
  std::vector<Bound> bounds;
  /// Belongs to the InclusionTable, which fills it in on demand.
  mutable std::uint32_t serial = 0;

  [[nodiscard]] std::size_t slot_count() const { return timers.size() + 1; }
  bool operator==(const Zone& other) const {
    return values == other.values && timers == other.timers && bounds == other.bounds;
  }
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(values, timers, bounds); }
};

/// A timer gets any duration in lo..hi that is at least 1.
struct Restart {
  TimerId timer = 0;
  Term lo;
  Term hi;

  bool operator==(const Restart&) const = default;
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(timer, lo, hi); }
};

/// What a step does to a zone, in the order of these fields. Interned.
struct Effect {
  const Constraint* guard = nullptr;
  /// The running timers that stop or expire.
  Timers ends;
  /// By ascending timer.
  std::vector<Restart> starts;
  /// The new name of each timer, or empty if all keep theirs.
  std::vector<TimerId> renaming;

  [[nodiscard]] bool touches_timers() const { return !ends.empty() || !starts.empty() || !renaming.empty(); }
  bool operator==(const Effect&) const = default;
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(guard, ends, starts, renaming); }
};

}  // namespace trawl::checker::symbolic
