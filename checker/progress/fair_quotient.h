// Fairness under symmetry, where one stored cycle stands for cycles of many different instances.
#pragma once

#include <vector>

#include "checker/progress/cyclic_part.h"
#include "properties/fair_cycles.h"

namespace trawl::checker::progress {

/// The largest components of `part` that stand for a fair cycle through a witness, with actual identities.
/// Each has all the edges between its vertices. May throw what `poll` throws.
std::vector<properties::FairComponent> fair_components(CyclicPart& part, const properties::Fairness& fairness,
                                                       properties::Standard standard,
                                                       const properties::Poll& poll);

}  // namespace trawl::checker::progress
