#pragma once

#include <optional>

#include "verify/check.h"

namespace trawl::verify {

/// For a model on which the symbolic search gave up: checks each assignment of its symbolic values with
/// ticking timers. Gives nothing if there are too many assignments, or if they take too many states.
std::optional<CheckReport> check_each_assignment(const CheckRequest& request,
                                                 const model::CompileOptions& options,
                                                 const model::Model& model);

}  // namespace trawl::verify
