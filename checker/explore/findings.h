#pragma once

#include "checker/explore/judge.h"
#include "checker/explore/state_space.h"
#include "checker/search.h"

namespace trawl::checker {

/// Sets the findings of `result`, whose `stop` is known, for the safety properties and for `no_errors`. An
/// error that `result` already has stands.
void draw_findings(StateSpace& space, const Observations& observations, SearchResult& result);

}  // namespace trawl::checker
