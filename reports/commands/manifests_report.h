// The report of `trawl manifests`.
#pragma once

#include "cluster/ignoring/result.h"
#include "counterexamples/narrate/trace.h"
#include "reports/contents/report.h"

namespace trawl::reports {

/// It is graded BadInput, and its heading says why, if the input has nothing to check.
Report manifests_report(const cluster::ManifestsResult& result);

/// What a file with the finding's trace says that it is about.
counterexamples::TraceSubject trace_subject(const cluster::Finding& finding,
                                            const cluster::ManifestsResult& result);

}  // namespace trawl::reports
