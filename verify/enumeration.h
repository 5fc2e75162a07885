// The fallback for the symbolic search: one explicit search for each assignment of the symbolic values.
#pragma once

#include <optional>

#include "verify/check.h"

namespace trawl::verify {

/// For a model on which the symbolic search gave up: checks each assignment of its symbolic values with
/// ticking timers. Gives nothing if there are too many assignments, or if they take too many states.
std::optional<CheckReport> check_each_assignment(const CheckRequest& request,
                                                 const model::CompileOptions& options,
                                                 const model::Model& model);

/// Where a property holds, from a whole check of it under each assignment. Gives nothing within the same
/// limits, or if some assignment leaves it unknown.
std::optional<checker::Region> region_by_assignment(const CheckRequest& request, const ir::Program& program,
                                                    const std::string& property);

}  // namespace trawl::verify
