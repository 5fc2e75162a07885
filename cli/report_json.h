// The JSON reports. Their fields are public: add to them, but never change or remove one.
#pragma once

#include <string>

#include "verify/explain.h"
#include "verify/review.h"

namespace trawl::cli {

/// For `check`, `solve` and `simulate`.
std::string check_json(const verify::CheckReport& report);
std::string test_json(const verify::TestReport& report);
std::string explain_json(const verify::ExplainReport& report);
std::string replay_json(const verify::ReplayReport& report);
std::string review_json(const verify::ReviewReport& report);

}  // namespace trawl::cli
