// The healthy states from which a failure may be certain.
#pragma once

#include <vector>

#include "cluster/scenarios/explain/facts.h"
#include "cluster/scenarios/search/write_model.h"

namespace trawl::cluster::scenarios {

/// With the first node that the run drains or loses.
Start start_of(const Run& run);

/// Whether every run from the same start ends as this one does, since no pod ever has a node to go to.
bool leaves_no_choice(const Run& run, const ModelScope& scope);

/// A few starts like `found`, with the subject's pods, or the victim, on other nodes. Of those that differ
/// only by twin nodes there is one. Some may break a constraint, and so never be reached.
std::vector<Start> other_starts(const ModelScope& scope, const Start& found);

}  // namespace trawl::cluster::scenarios
