// The built-in properties, by their definitions.
#pragma once

#include "tests/differential/harness/naive/graph.h"

namespace harness::naive {

/// For each vertex, whether `final` is judged there.
std::vector<bool> states_at_rest(const Graph& graph);

bool breaks_comes_to_rest(const Graph& graph);
bool breaks_no_timelock(const Graph& graph);

}  // namespace harness::naive
