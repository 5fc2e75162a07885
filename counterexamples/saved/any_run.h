#pragma once

#include "counterexamples/saved/follow.h"
#include "counterexamples/saved/tracks.h"

namespace trawl::counterexamples {

/// Searches every run on the tracks, at their widest, for a violation. Gives nothing if there is none.
std::optional<Followed> any_failing_run(Tracks& tracks);

}  // namespace trawl::counterexamples
