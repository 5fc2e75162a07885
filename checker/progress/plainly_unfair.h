#pragma once

#include "checker/progress/state_graph.h"
#include "properties/components.h"

namespace trawl::checker::progress {

/// Which of `components` are unfair for the commonest reason: some instance is obliged to step in every
/// state, and all its steps leave. That needs no state to be expanded again. The rest may be fair or not.
///
/// No renaming on an edge may move an instance. May throw Stopped or std::bad_alloc.
std::vector<std::uint8_t> plainly_unfair(StateGraph& states, const properties::Partition& components);

}  // namespace trawl::checker::progress
