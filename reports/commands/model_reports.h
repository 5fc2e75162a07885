// The reports of the commands that search a model.
#pragma once

#include "reports/contents/report.h"
#include "verify/explain.h"
#include "verify/review.h"

namespace trawl::reports {

/// Also of `simulate`, and with `shows_regions` of `solve`.
Report check_report(const verify::CheckReport& check, bool shows_regions = false);
Report explain_report(const verify::ExplainReport& explained);
Report replay_report(const verify::ReplayReport& replay);
/// `judges_baseline` says whether the baseline's expectations count towards the verdict.
Report review_report(const verify::ReviewReport& review, bool judges_baseline);
/// Its first parts are the `test_entry` of each variant.
Report test_report(const verify::TestReport& test);
Section test_entry(const verify::VariantReport& variant);

}  // namespace trawl::reports
