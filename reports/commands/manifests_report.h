// The report of `trawl manifests`.
#pragma once

#include <vector>

#include "cluster/ignoring/result.h"
#include "reports/contents/report.h"

namespace trawl::reports {

struct ManifestsStyle {
  /// Whether findings of one cause share one narrative.
  bool joins_causes = false;
  /// Whether to count, rather than list, what bears on no verdict.
  bool is_brief = false;
};

/// Of one release or several. It is graded BadInput, and its heading says why, if one has nothing to check.
Report manifests_report(const std::vector<cluster::ManifestsResult>& results, const ManifestsStyle& style);

}  // namespace trawl::reports
