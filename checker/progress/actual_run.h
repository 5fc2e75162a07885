// Turns paths between representatives into runs with actual identities.
#pragma once

#include <span>

#include "checker/progress/unfolding.h"
#include "model/ir/path.h"

namespace trawl::checker::progress {

// Both may throw Stopped or std::bad_alloc.

/// The run that follows `stem` and then stands still.
ir::Path run_to_standstill(StateGraph& states, const properties::Stem& stem);

/// The run that follows `stem` and ends. `to_actual` takes the names of its last vertex to the actual ones.
ir::Path run_along(StateGraph& states, const properties::Stem& stem, Permutation& to_actual);

/// The run that follows `stem` and then `cycle`, which starts where the stem ends, as often as it takes for
/// every identity to return.
ir::Path run_into_cycle(StateGraph& states, const properties::Stem& stem, const CyclicPart& part,
                        const properties::Fairness& fairness, std::span<const FramedEdge> cycle);

}  // namespace trawl::checker::progress
