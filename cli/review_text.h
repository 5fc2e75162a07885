// The reports of `replay`, `explain` and `review`, for people.
#pragma once

#include <string>

#include "counterexamples/export/text.h"
#include "verify/explain.h"
#include "verify/review.h"

namespace trawl::cli {

std::string replay_text(const verify::ReplayReport& report, const Colours& colours);
std::string explain_text(const verify::ExplainReport& report, const Colours& colours);
std::string review_text(const verify::ReviewReport& report, const Colours& colours);

}  // namespace trawl::cli
