// The exhaustive half of `follow`: does any way of taking the saved steps still fail?
#pragma once

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

/// Searches every alignment, with the widest tolerance, for a violation. Gives nothing if there is none.
std::optional<Followed> any_failing_run(Alignments& alignments);

}  // namespace trawl::counterexamples
