#pragma once

#include <vector>

#include "checker/progress/unfolding.h"

namespace trawl::checker::progress {

/// What `unfolded_cycle` promises, for a component that is too large to unfold. The cycle may be long, but
/// the work does not grow with the number of permutations.
std::vector<FramedEdge> fair_tour(StateGraph& states, CyclicPart& part, const properties::Fairness& fairness,
                                  const properties::Component& component, Vertex entry);

}  // namespace trawl::checker::progress
