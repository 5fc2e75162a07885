#pragma once

#include "checker/interface/results.h"
#include "checker/symbolic/values/constraints.h"

namespace trawl::checker::symbolic {

/// A short formula that, within `domain`, is true exactly outside `failing`, which lies within the domain.
Region region_outside(Constraints& constraints, const Union& domain, const Union& failing);

}  // namespace trawl::checker::symbolic
