// The stale copies of objects that unfinished actions, such as reconciles, keep in their local variables.
#pragma once

#include <vector>

#include "counterexamples/diagram/state_table.h"
#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

struct HeldCopy {
  /// The position of the slot that it is a copy of.
  std::size_t slot = 0;
  /// The index of the holder's latest step.
  std::size_t holder_step = 0;
  /// Where it lies in the state.
  StateSlot local;
};

/// For each step, those that are held after it. A copy is stale if it was read stale, or if somebody else has
/// since changed the object; a change that its holder has yet to write does not make it so.
std::vector<std::vector<HeldCopy>> stale_copies_held(const Recording& recording, const RunFacts& facts,
                                                     const std::vector<StateSlot>& slots);

}  // namespace trawl::counterexamples
