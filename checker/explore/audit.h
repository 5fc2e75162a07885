// A self-check of the store, the search and the native engine together, by a second and plainer route.
#pragma once

#include "checker/explore/state_space.h"

namespace trawl::checker {

/// Expands a sample of the first `expanded` states again, with the interpreter. Asserts that each successor
/// is stored at most one level deeper, and reads back unchanged. The search must have taken every step.
void audit(StateSpace& space, std::uint64_t expanded);

}  // namespace trawl::checker
