// A picture of the whole state space of a small model.
#pragma once

#include <cstddef>
#include <string>

#include "model/ir/program.h"

namespace trawl::counterexamples {

/// Past these, Graphviz takes minutes and nobody can read the result.
inline constexpr std::size_t most_drawn_states = 1000;
inline constexpr std::size_t most_drawn_edges = 10000;

/// Every reachable state and step, with no reduction, for Graphviz. Timers must tick. Throws InputError for a
/// model that is too large or has a symbolic value that is not fixed.
std::string state_graph_dot(const ir::Program& program, const std::string& title);

}  // namespace trawl::counterexamples
