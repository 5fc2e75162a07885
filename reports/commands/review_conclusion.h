// The verdict of a review in words.
#pragma once

#include <string>

#include "verify/review.h"

namespace trawl::reports {

/// What the designs fix, break and leave failing, and then whether the model expects that.
std::string review_conclusion(const verify::ReviewReport& review, bool judges_baseline);

}  // namespace trawl::reports
