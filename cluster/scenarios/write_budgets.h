// Writes what can stand in an eviction's way.
#pragma once

#include <optional>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

/// Defines `min_available`, for `Evictions`.
void write_budgets(ModelText& model);

/// Why the subject's pods may not be evicted, if a budget covers them.
std::optional<Cause> refusing_budget(const Scope& scope);

}  // namespace trawl::cluster::scenarios
