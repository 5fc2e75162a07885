#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// Makes each `stops … by` also about the components that run in its actor's process: those that are indexed
/// by the actor, or by what its members are indexed by. One that another such property names is left to that.
void add_helpers(Model& model);

}  // namespace trawl::typed
