#pragma once

#include "checker/interface/results.h"
#include "checker/progress/state_graph.h"

namespace trawl::checker::progress {

/// Judges a `progress` property for one binding, whose identities the graph's space must pin. The finding is
/// Refuted, Undecided, or NoCounterexample among the graph's states. May throw Stopped or std::bad_alloc.
PropertyFinding judge_progress(StateGraph& states, const ir::Property& property,
                               const ir::Arguments& binding);

}  // namespace trawl::checker::progress
