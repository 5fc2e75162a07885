#pragma once

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

/// Searches every run on the tracks, at their widest, for a violation. Gives nothing if there is none.
std::optional<Followed> any_failing_run(Alignments& alignments);

}  // namespace trawl::counterexamples
