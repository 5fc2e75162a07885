// Generates the code that prints a violated property's evidence in a trace.
#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// Notes that tell which values make `condition` false, in a state where it is.
Block explain_falsehood(model::TypeTable& types, const ExprPtr& condition);

}  // namespace trawl::typed
