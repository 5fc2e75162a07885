// The concrete half of a symbolic state, and all that can happen there whatever the timers have left.
#pragma once

#include <vector>

#include "checker/symbolic/time/zones.h"
#include "model/ir/path.h"
#include "properties/fairness.h"

namespace trawl::checker::symbolic {

/// Stands for `init` where an instance is expected.
inline constexpr ir::InstanceId initialisation = ir::time_passes - 1;
inline constexpr ir::InstanceId no_instance = ir::time_passes - 2;

struct Behaviour;

/// A packed state, whose timers hold only their status. Interned.
struct Location {
  model::Bits state;
  /// Belongs to the Automaton, which fills it in on demand.
  mutable const Behaviour* behaviour = nullptr;

  bool operator==(const Location& other) const { return state == other.state; }
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(state); }
};

/// A path that can change the state, or a unit of time that makes the timers in `Effect::ends` expire.
struct Transition {
  ir::InstanceId instance = 0;
  /// Whether it changes nothing but the units left on running timers, and so perhaps nothing at all.
  bool only_restarts = false;
  const Effect* effect = nullptr;
  const Location* target = nullptr;
  ir::Marks marks = 0;
  /// Whether it injects a fault or starts an optional action.
  bool is_disturbance = false;
};

enum class RemarkKind : std::uint8_t { Violation, Witness, Error, Cut, ActionRan, PremiseHeld };

/// Something that is true of each point of a location whose assignment lies in `where`.
struct Remark {
  RemarkKind kind = RemarkKind::Violation;
  /// Whether an error arose while evaluating property `subject`.
  bool in_property = false;
  /// The property, the site of a cut, the action or the premise.
  std::uint32_t subject = 0;
  /// The number of the property's binding.
  std::uint32_t binding = 0;
  /// Whose step it is about, if not the state itself.
  ir::InstanceId instance = no_instance;
  const Constraint* where = nullptr;
  /// For a step that is cut or fails: as in Transition.
  bool is_disturbance = false;

  bool operator==(const Remark&) const = default;
};

/// One reason for an instance to be ready: at the points in `where`, except those at all of `unchanged_at`.
struct Readiness {
  properties::ReadyInstance ready;
  bool is_urgent = false;
  const Constraint* where = nullptr;
  /// For a path that only restarts timers, the values that it gives them.
  std::vector<UnitsLeft> unchanged_at;
};

struct Behaviour {
  std::vector<Transition> edges;
  std::vector<Remark> remarks;
  /// By ascending instance, with the reasons that rest on a cut or an error last.
  std::vector<Readiness> readiness;
};

/// A unit of time, and what the `step` properties make of it.
struct Passage {
  Transition edge;
  std::vector<Remark> remarks;
};

}  // namespace trawl::checker::symbolic
