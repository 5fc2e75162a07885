// `progress` properties of a program that needs constraints. See docs/internals/symbolic.md.
#pragma once

#include "checker/symbolic/safety.h"

namespace trawl::checker::symbolic {

/// Decides a `progress` property over `space`, which is made for fairness and not reduced. `symmetry` only
/// spares bindings. Unless `wants_region`, it is content with one counterexample.
///
/// `decision` is kept up to date, so what was found survives when this throws Undecidable or Stopped.
/// If `among` is given, no other assignment is looked at.
void judge_progress(ZoneSpace& space, const Symmetry& symmetry, const ir::Property& property,
                    bool wants_region, RegionFinding& decision, const Union* among = nullptr);

}  // namespace trawl::checker::symbolic
