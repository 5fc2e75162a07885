// The properties that every model has. They keep its own from holding vacuously, as a `final` would in a
// model that never comes to rest.
#pragma once

#include <string>
#include <vector>

#include "model/types/tree.h"

namespace trawl::typed {

/// Gives the model `comes_to_rest` and `no_timelock`, whether they apply or not.
void add_built_ins(Model& model);

/// Drops those that the model's properties and actions give no reason to check, but for the `wanted` ones.
void drop_needless_built_ins(Model& model, const std::vector<std::string>& wanted);

}  // namespace trawl::typed
