// The parts of which a check is made.
#pragma once

#include "verify/check.h"

namespace trawl::verify {

/// Searches `model`, which is what the request compiles to with `options`. If a symbolic search gives up, it
/// tries each assignment instead.
CheckReport decide(const CheckRequest& request, const model::CompileOptions& options,
                   const model::Model& model);

/// Makes `report` say that both it and `other` must hold.
void require_both(PropertyReport& report, PropertyReport other);

}  // namespace trawl::verify
