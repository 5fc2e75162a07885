// `stops` and `comes_to_rest` speak of the time after users have stopped, but a model's users may be written
// so that they never do.
#pragma once

#include <functional>

#include "verify/check.h"

namespace trawl::verify {

/// Gives verdicts on the model that the request compiles to.
using Search = std::function<CheckReport(const CheckRequest&, const model::Model&)>;

/// The report of `search`. Where such a user stands in the way of a verdict, it comes from further searches
/// in which the user is free to stop at any pause.
CheckReport search_with_users(const CheckRequest& request, const model::Model& model, const Search& search);

}  // namespace trawl::verify
