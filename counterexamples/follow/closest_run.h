#pragma once

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

/// What becomes of the run on the tracks that is most like the saved one. Some other run may fail where this
/// one does not.
Followed closest_run(Alignments& alignments, Tolerance tolerance);

}  // namespace trawl::counterexamples
