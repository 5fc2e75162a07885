#pragma once

#include <vector>

#include "model/types/tree.h"

namespace trawl::typed {

/// Makes each of `starts`, the `on start` blocks, run once after each start of its component, and holds back
/// the other actions of that component and its parts until all of theirs have finished.
void add_start_up(Model& model, const std::vector<Action*>& starts);

}  // namespace trawl::typed
