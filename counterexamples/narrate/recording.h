// The states behind a trace. Keeping them is cheap; only the formats that need them look inside.
#pragma once

#include <vector>

#include "counterexamples/narrate/naming.h"
#include "model/ir/path.h"

namespace trawl::counterexamples {

struct NamedState {
  ir::Bits state;
  /// What identities and ranks are called in it.
  IdentityNames names;
  /// What led to it; meaningless for the first.
  ir::Move move;
};

struct Recording {
  ir::Program program;
  /// The initial state, and then one for each of the trace's steps.
  std::vector<NamedState> snapshots;
};

}  // namespace trawl::counterexamples
