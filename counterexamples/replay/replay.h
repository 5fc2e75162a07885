// The second opinion on every counterexample: it is run again on the interpreter, from a real initial state
// and with no reduction, and must break what it is said to break.
#pragma once

#include <optional>
#include <vector>

#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {

/// What a path is said to break.
struct PathClaim {
  /// Null for `no_errors`.
  const ir::Property* property = nullptr;
  ir::Arguments binding;
  /// False for a path that is only said to be a run.
  bool is_refuted = true;
};

/// A state that a run passes through.
struct Moment {
  Bits state;
  /// How many moves have begun. A stretch of time gives several moments.
  std::size_t moves = 0;
};

struct Replay {
  /// From the initial state on. Of a long stretch of time, only the units next to its ends and to expiries.
  std::vector<Moment> moments;
  /// For `no_errors`: the failure, whether of `init`, of the last move or of a property in the last state.
  std::optional<model::Outcome> error;
  /// The moment that shows the property's condition to be false.
  std::size_t witness = 0;
  /// For `leadsto`: the moment at which its left side holds, never to be answered.
  std::size_t triggered = 0;
  /// The moment to which the run returns.
  std::optional<std::size_t> loop_start;
};

/// The stepper must have the fairness of the claim's property.
/// Throws std::logic_error if the path is not a run of the program, or does not break the claim.
Replay replay(Stepper& stepper, const ir::Path& path, const PathClaim& claim);

}  // namespace trawl::counterexamples
