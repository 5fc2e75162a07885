// The breadth-first search of a program that needs no constraints.
#pragma once

#include "checker/explore/state_space.h"
#include "checker/interface/results.h"

namespace trawl::checker {

class Interlude;

/// Fills an empty `space` that pins nothing, and decides every property but those of `progress`, which stay
/// Open. The space is complete if the result's `stop` is Exhausted. Throws InputError for a bad `init`.
/// If `interlude` ends it, its `stop` is Violation.
SearchResult explore_and_judge(StateSpace& space, Interlude* interlude = nullptr);

/// Fills an empty `space` and judges nothing. Returns false if the watchdog or `interlude` stopped it.
bool explore(StateSpace& space, Interlude* interlude = nullptr);

}  // namespace trawl::checker
