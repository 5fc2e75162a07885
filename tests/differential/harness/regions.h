// Evaluates the two spellings of a region at an assignment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/search.h"
#include "tests/differential/harness/naive/state.h"

namespace harness {

struct Point {
  naive::Values symbols;
  bool inside = false;
};

/// How the region disagrees with the points, if it does.
std::optional<std::string> find_misfit(const trawl::checker::Region& region,
                                       const std::vector<Point>& points);

}  // namespace harness
