// What fairness asks of an infinite run, as obligations that states owe and steps take.
//
// A run is unfair to a weak obligation that it owes in every state from some point on and never takes again,
// and to a strong one that it owes again and again and never takes again.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "model/ir/program.h"

namespace trawl::properties {

/// Each instance's is its InstanceId. The built-in ones follow.
using Obligation = std::uint32_t;
/// Ascending.
using Obligations = std::vector<Obligation>;

/// An instance with a path that injects no fault and changes the state, is cut or fails.
struct ReadyInstance {
  ir::InstanceId instance = 0;
  /// Whether every such path is cut or fails.
  bool only_by_cut_or_error = false;
  /// Whether it is paused at a `yield`.
  bool unfinished = false;
};

/// What fairness sees of one state.
struct Demands {
  Obligations owed;
  /// Those of `owed` that do not rest on a cut or an error alone.
  Obligations firmly_owed;
  /// Whether a run may stand still here.
  bool quiescent = false;
  /// Whether some instances are owed, and all are periodic ones that have not started.
  bool between_rounds = false;

  auto operator<=>(const Demands&) const = default;
};

/// Whether to count readiness that rests on a cut or an error alone. A bad cycle that is fair by `Owed`
/// refutes a property; one that is fair only by `FirmlyOwed` leaves it unknown.
enum class Standard : std::uint8_t { Owed, FirmlyOwed };

class Fairness {
 public:
  /// If `property` is a `stops`, a run must also break it to count as fair. Both must outlive it.
  explicit Fairness(const ir::Program& program, const ir::Property* property = nullptr);

  /// Strong. It is owed while a timer runs and no urgent instance is ready.
  [[nodiscard]] Obligation clock() const { return clock_; }
  /// Weak. It is owed while unstarted optional instances alone hold time back, and any urgent step takes it.
  [[nodiscard]] Obligation release_of_time() const { return clock_ + 1; }
  /// Weak, and only for `stops`. It is always owed, and the steps that should come to an end take it.
  [[nodiscard]] Obligation repetition() const { return clock_ + 2; }

  [[nodiscard]] std::size_t obligation_count() const { return is_strong_.size(); }
  [[nodiscard]] bool is_strong(Obligation obligation) const { return is_strong_[obligation]; }

  /// `ready` is ascending. The Clock action's instance is ignored in it: `timer_runs` decides.
  [[nodiscard]] Demands demands(std::span<const ReadyInstance> ready, bool timer_runs) const;
  /// What a step that changes the state takes. `ir::time_passes` and the Clock action's instance take
  /// `clock()`.
  [[nodiscard]] Obligations taken_by(ir::InstanceId instance, ir::Marks marks = 0) const;
  /// Whether a cycle may have steps of `instance`. For `stops`, the optional ones have stopped.
  [[nodiscard]] bool may_repeat(ir::InstanceId instance) const;

 private:
  const ir::Program* program_;
  const ir::Property* stops_;
  Obligation clock_;
  std::vector<bool> is_strong_;
};

/// A state of a cycle, and the step that leaves it.
struct CycleStep {
  Demands demands;
  /// Empty if the step changes nothing.
  Obligations taken;
};

/// The obligations to which repeating `cycle` for ever is unfair: none, if it is fair.
Obligations neglected(const Fairness& fairness, std::span<const CycleStep> cycle,
                      Standard standard = Standard::Owed);

}  // namespace trawl::properties
