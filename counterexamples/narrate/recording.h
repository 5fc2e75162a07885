// The states behind a trace. Keeping them is cheap; only the formats that need them look inside.
#pragma once

#include <optional>
#include <vector>

#include "counterexamples/narrate/naming.h"
#include "model/ir/path.h"

namespace trawl::counterexamples {

struct NamedState {
  ir::Bits state;
  /// What identities and ranks are called in it.
  IdentityNames names;
  /// What led to it. For the first, only the choices of `init`.
  ir::Move move;
  /// The state that the move began in. An observer may have changed it since the step before.
  ir::Bits origin;
};

/// Where a run shows a property to be false.
struct Witness {
  ir::Property property;
  ir::Arguments binding;
  /// How many steps lead there.
  std::size_t step = 0;
  ir::Bits state;
  ir::Bits old_state;
};

struct Recording {
  ir::Program program;
  /// The initial state, and then one for each of the trace's steps.
  std::vector<NamedState> snapshots;
  std::optional<Witness> witness;
  /// For a rate: the steps that it counts, from 1.
  std::vector<std::size_t> counted_steps;
};

}  // namespace trawl::counterexamples
