// Turns `on start` blocks into ordinary actions and guards.
#pragma once

#include <vector>

#include "model/types/tree.h"

namespace trawl::typed {

/// The name of the variable that tells whether an `on start` has finished. No model can declare it.
inline constexpr const char* started_variable = "on start";

/// Makes each of `starts`, the `on start` blocks, run once after each start of its component, and holds back
/// the other actions of that component and its parts until all of theirs have finished.
void add_start_up(Model& model, const std::vector<Action*>& starts);

}  // namespace trawl::typed
