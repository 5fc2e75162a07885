// What depends on where runs can still go: the built-in properties, and `final` between periodic rounds.
#pragma once

#include "checker/progress/rest_questions.h"
#include "checker/progress/state_graph.h"

namespace trawl::checker::progress {

/// Refutes the `questions` that the graph shows to be false, and `errors` if one fails to evaluate. The graph
/// must pin no identity.
/// May throw Stopped or std::bad_alloc.
void judge_resting(StateGraph& states, const std::vector<RestQuestion>& questions, PropertyFinding& errors);

}  // namespace trawl::checker::progress
