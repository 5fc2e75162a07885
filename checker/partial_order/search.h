// The explicit search with partial-order reduction. See docs/internals/partial_order.md.
#pragma once

#include <optional>
#include <string>

#include "checker/explore/state_space.h"

namespace trawl::checker::partial_order {

/// Searches with the reduction. If it cannot, it says why in `obstacle` and returns nothing, and `context` is
/// still good for a search without it.
std::optional<SearchResult> search(SearchContext& context, std::string& obstacle);

}  // namespace trawl::checker::partial_order
