// Reports in GitHub's Markdown, ready to post as a comment or a job summary.
#pragma once

#include <string>

#include "cli/suites.h"
#include "verify/review.h"

namespace trawl::cli {

std::string check_markdown(const verify::CheckReport& report);
std::string test_markdown(const verify::TestReport& report);
std::string replay_markdown(const verify::ReplayReport& report);
std::string review_markdown(const verify::ReviewReport& report);

}  // namespace trawl::cli
