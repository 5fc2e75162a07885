// Says why a run that follows a saved one does not fail. Each function gives a fate, a reason and a place.
#pragma once

#include "counterexamples/follow/alignment.h"
#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {

/// The obligations to which the loop of a path is unfair.
properties::Obligations neglected_by_loop(Stepper& stepper, const ir::Path& path);

/// The condition that rules out the saved initial state, if one does. With `has_no_other`, always something.
std::optional<Followed> obstacle_at_start(Alignments& alignments, bool has_no_other);

/// The condition that keeps a saved step from having its effects in `state`, if one does. `nearest` is where
/// the step that is most like it leads; if there is none, there is always an obstacle.
std::optional<Followed> obstacle_in_step(Alignments& alignments, const Bits& state, std::size_t position,
                                         const Bits* nearest);

/// For a path that takes every saved step and ends in `state`. It gives a reason only if the run must go on.
Followed why_it_passes(Alignments& alignments, const ir::Path& path, const Bits& state);

}  // namespace trawl::counterexamples
