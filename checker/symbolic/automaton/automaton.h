// The program as a timed automaton with parameters, built as the search reaches it.
//
// The interpreter runs once for each location, however many zones the search pairs it with.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "checker/explore/watchdog.h"
#include "checker/symbolic/automaton/location.h"
#include "checker/symbolic/automaton/runner.h"
#include "checker/symmetry/symmetry.h"

namespace trawl::checker::symbolic {

/// What all parts of one search share.
struct SymbolicContext {
  const ir::Program& program;
  Watchdog& watchdog;
  Constraints& constraints;
  Zones& zones;
  /// The assignments that satisfy the assumptions.
  Union domain;

  /// Throws Stopped once a limit is reached.
  void poll() const {
    if (watchdog.stopped()) {
      throw Stopped();
    }
  }
};

/// Safe to share between threads; what it returns lives as long as it does. Ask only about locations and
/// passages that some run reaches, since asking is what marks actions as run and premises as held.
class Automaton {
 public:
  /// Locations are representatives under `symmetry`. With `for_fairness` they give the readiness of every
  /// instance that fairness speaks of, and otherwise of the urgent ones.
  Automaton(const SymbolicContext& context, Symmetry symmetry, bool for_fairness);
  ~Automaton();

  /// The paths of `init`. Throws InputError if some assignment has no initial state.
  const Behaviour& beginning();
  const Behaviour& behaviour(const Location* location);
  const Passage& passage(const Location* location, const Timers& expiring);

  /// The calling thread's.
  Runner& runner();
  [[nodiscard]] const SymbolicContext& context() const { return context_; }
  [[nodiscard]] const Symmetry& symmetry() const { return symmetry_; }

  /// Takes note of a remark of kind ActionRan or PremiseHeld.
  void mark(const Remark& remark) { flag_of(remark) = true; }
  [[nodiscard]] std::vector<bool> actions_ran() const { return {ran_.begin(), ran_.end()}; }
  [[nodiscard]] std::vector<bool> premises_held() const { return {held_.begin(), held_.end()}; }

 private:
  class Builder;
  class Builders;

  std::atomic<bool>& flag_of(const Remark& remark) {
    return (remark.kind == RemarkKind::ActionRan ? ran_ : held_)[remark.subject];
  }

  const SymbolicContext& context_;
  Symmetry symmetry_;
  bool for_fairness_;
  /// A convex set around the domain. A remark or a guard that equals it is unconditional.
  const Constraint* hull_;
  /// For each property, by number.
  std::vector<std::vector<ir::Arguments>> bindings_;
  std::vector<std::atomic<bool>> ran_;
  std::vector<std::atomic<bool>> held_;

  std::unique_ptr<Builders> builders_;
  Interner<Location> locations_;
  Memo<Behaviour> behaviours_;
  Memo<Passage> passages_;
};

/// The timer that `permutation` turns `timer` into.
TimerId renamed_timer(const ir::Program& program, const Symmetry& symmetry, const Permutation& permutation,
                      TimerId timer);

}  // namespace trawl::checker::symbolic
