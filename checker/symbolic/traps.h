// The built-in properties, as far as locations decide them. Whatever the timers have left, a location has the
// same steps; it is only which timers expire first that it cannot tell.
#pragma once

#include "checker/symbolic/safety.h"

namespace trawl::checker::symbolic {

// The space must be complete for both. It may be reduced by symmetry.

RegionFinding judge_timelock(ZoneSpace& space);

/// Under every other assignment, each reachable point can get, undisturbed, to a quiescent state, a cut or an
/// error.
Union may_never_halt(ZoneSpace& space);

}  // namespace trawl::checker::symbolic
