// Deadlines and rates, decided by searching the graph together with a stopwatch.
#pragma once

#include <cstdint>

#include "tests/differential/harness/naive/cycles.h"

namespace harness::naive {

/// Whether more than `deadline` units can pass after a `trigger` without a `goal`.
bool misses_deadline(const Graph& graph, const VertexSet& trigger, const VertexSet& goal,
                     std::int64_t deadline);

/// Whether the property's action can start more often than its limit, at times that span less than `window`.
bool exceeds_rate(const Graph& graph, const Property& property, std::int64_t window);

}  // namespace harness::naive
