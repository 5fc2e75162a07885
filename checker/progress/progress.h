// Decides the `progress` properties of a program that needs no constraints. See docs/internals/progress.md.
#pragma once

#include "checker/explore/state_space.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// Fills their findings in `result`, which `explore_and_judge` gave for `space`. If the state limit ended
/// that search, they can still be refuted among the states that it stored. A limit that is met here leaves
/// the undecided ones Open, and becomes the result's `stop`.
void decide_progress(StateSpace& space, SearchResult& result);

/// The same for an exploration that is paused between two levels, of which `so_far` has the `actions_ran`.
/// Only the findings that it refutes mean anything. It gives up if memory is short.
void refute_progress_early(StateSpace& space, SearchResult& so_far);

}  // namespace trawl::checker
