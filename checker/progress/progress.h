// Decides the `progress` properties of a program that needs no constraints. See docs/internals/progress.md.
#pragma once

#include "checker/explore/state_space.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// Fills their findings in `result`, which `explore_and_judge` gave for `space`. If the state limit ended
/// that search, they can still be refuted among the states that it stored. A limit that is met here leaves
/// the undecided ones Open, and becomes the result's `stop`.
void decide_progress(StateSpace& space, SearchResult& result);

}  // namespace trawl::checker
