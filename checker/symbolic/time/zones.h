// The operations of the search on zones.
#pragma once

#include <span>
#include <vector>

#include "checker/interface/self_checks.h"
#include "checker/symbolic/time/inclusion_table.h"
#include "checker/symbolic/time/zone.h"

namespace trawl::checker::symbolic {

class Matrix;

/// A number of units left on a timer.
struct UnitsLeft {
  TimerId timer = 0;
  Term units;
};

/// One way for one unit of time to pass.
struct Tick {
  Timers expiring;
  /// The points after it, without the timers that expired.
  const Zone* zone = nullptr;
};

/// Safe to share between threads. Each answer depends on nothing but the question. No argument may be null.
class Zones {
 public:
  explicit Zones(Constraints& constraints) : constraints_(constraints) {}

  const Effect* intern(Effect effect) { return effects_.intern(std::move(effect)); }
  const Zone* without_timers(const Constraint* values) { return zones_.intern({.values = values}); }

  const Zone* restrict(const Zone* zone, const Constraint* guard);
  const Zone* at_least(const Zone* zone, const UnitsLeft& mark);
  const Zone* at_most(const Zone* zone, const UnitsLeft& mark);

  const Zone* apply(const Zone* zone, const Effect* effect);
  /// For an effect that only restarts running timers: the results in which some timer has a new value.
  const std::vector<const Zone*>& apply_with_change(const Zone* zone, const Effect* effect);
  /// Only the renaming of `effect`.
  const Zone* rename(const Zone* zone, const Effect* effect);

  /// Adds every point that waiting leads to before a timer expires or falls below one of `floors`.
  const Zone* wait(const Zone* zone, std::span<const UnitsLeft> floors);
  const std::vector<Tick>& ticks(const Zone* zone);

  /// For zones over the same timers.
  bool includes(const Zone* outer, const Zone* inner) {
    return outer == inner ||
           inclusion_table_.get(*outer, *inner, [&] { return decide_inclusion(outer, inner); });
  }

  void add_to(SolverStatistics& statistics) const;

 private:
  const Zone* finish(Matrix& matrix);
  void add_ticks(Matrix matrix, std::span<const TimerId> undecided, Timers expiring,
                 std::vector<Tick>& ticks);
  bool decide_inclusion(const Zone* outer, const Zone* inner);
  bool bounds_include(const Zone& outer, const Zone& inner);

  Constraints& constraints_;
  bool checks_zones_ = self_checks() != SelfChecks::Off;
  Interner<Zone> zones_;
  Interner<Effect> effects_;
  Memo<const Zone*> restrictions_;
  Memo<const Zone*> applications_;
  Memo<const Zone*> renamings_;
  Memo<const Zone*> waits_;
  Memo<std::vector<const Zone*>> changes_;
  Memo<std::vector<Tick>> ticks_;
  Memo<bool> inclusions_;
  InclusionTable inclusion_table_;
};

}  // namespace trawl::checker::symbolic
