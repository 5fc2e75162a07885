// The explaining half of `follow`: what happens now on the run that is most like the saved one?
#pragma once

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

/// What becomes of the alignment that is most like the saved run. Another may fail where this one does not.
Followed closest_run(Alignments& alignments, Tolerance tolerance);

}  // namespace trawl::counterexamples
