// A model in the making, and the place in it where code is being written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "tests/differential/harness/generator/nodes.h"
#include "tests/differential/harness/generator/random.h"

namespace harness {

enum class Profile : std::uint8_t { Safety, Progress, Timed, Loose };

/// Drawn once for each model. Leaving features out of some models lets the others go deep.
struct Style {
  /// Never Loose: a loose model is a Safety or a Timed one.
  Profile profile = Profile::Safety;
  /// Whether each piece of code keeps to a few variables, so that many steps are independent.
  bool is_loose = false;
  /// The percentage of operations that are written without the check that keeps them from failing.
  std::size_t carelessness = 0;
  bool yields = false;
  bool cuts = false;
  /// The one symmetric or ordered type that `fresh` may draw, if any.
  TypePtr fresh_type;
};

struct Draft {
  Random& random;
  Style style;
  Model model;
  /// The types that keys, parameters and binders are drawn from.
  std::vector<TypePtr> small_types;
  /// The variables that the code in hand may use; if empty, all.
  std::set<std::size_t> neighbourhood;

  /// Call it before each piece of code.
  void move_on() {
    neighbourhood.clear();
    for (int count = style.is_loose ? random.pick({1, 1, 1, 2, 2}) : 0; count > 0; --count) {
      neighbourhood.insert(random.below(model.variables.size()));
    }
  }
  [[nodiscard]] bool is_near(std::size_t variable) const {
    return neighbourhood.empty() || neighbourhood.contains(variable);
  }

  bool careless() { return random.percent(style.carelessness); }
  /// The language leaves open what some loops, calls and partial stores hold, so those avoid such types.
  [[nodiscard]] bool affects_fresh(const Type& type) const {
    return style.fresh_type && type.mentions(*style.fresh_type);
  }
};

/// What code may see and do.
struct Scope {
  Routine* routine = nullptr;
  std::vector<std::size_t> visible;
  std::set<std::size_t> assignable;
  /// Stores to state, choices, and the rest of what purity forbids.
  bool effects = false;
  /// `fresh`, and calls of functions that have effects.
  bool allocates = false;
  bool yields = false;
  bool symbols = false;
  bool is_init = false;
  /// What `return` gives.
  TypePtr result;

  /// Sees the parameters of `routine`, and is pure.
  static Scope of(Routine& routine) {
    Scope scope{&routine};
    for (std::size_t slot = 0; slot < routine.parameter_count; ++slot) {
      scope.visible.push_back(slot);
    }
    return scope;
  }

  [[nodiscard]] Node local(std::size_t slot) const {
    return numbered_node(Op::Local, routine->locals[slot], slot);
  }

  /// Gives the new local's place.
  Node declare(const TypePtr& type) {
    visible.push_back(routine->locals.size());
    routine->locals.push_back(type);
    return local(visible.back());
  }

  [[nodiscard]] Scope pure() const { return {.routine = routine, .visible = visible, .symbols = symbols}; }
};

}  // namespace harness
