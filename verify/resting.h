// What it takes, besides one search, to decide `stops`, `final` and the built-in properties.
#pragma once

#include "verify/check.h"

namespace trawl::verify {

/// Refutes each finding of a symbolic search whose suspicion proves true once its values are fixed.
void confirm_suspicions(const CheckRequest& request, const model::CompileOptions& options,
                        const ir::Program& program, checker::SearchResult& result);

/// Removes the built-in properties from `report`, but for one that is violated, was asked for, or is the only
/// reason that the run is undecided.
void hide_quiet_built_ins(const CheckRequest& request, const model::Model& model, CheckReport& report);

}  // namespace trawl::verify
