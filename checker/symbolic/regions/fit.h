#pragma once

#include <span>

#include "checker/symbolic/regions/formula.h"

namespace trawl::checker::symbolic {

/// A few simple cubes that hold all of `wanted` and none of `opposite`. No assignment may be in both.
Cover fit(std::span<const Assignment> wanted, std::span<const Assignment> opposite);

}  // namespace trawl::checker::symbolic
