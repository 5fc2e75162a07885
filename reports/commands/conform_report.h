// The report of `trawl conform`.
#pragma once

#include "cluster/conform/search/conform.h"
#include "counterexamples/narrate/trace.h"
#include "reports/contents/report.h"

namespace trawl::reports {

/// It is graded BadInput if there is no workload.
Report conform_report(const cluster::conform::ConformReport& conform);

struct WorkloadRun {
  /// "Deployment default/web".
  std::string workload;
  counterexamples::Trace trace;
  counterexamples::TraceSubject subject;
};

/// What `--trace` writes: the run of the worst workload's first cause, or else its healthy run. There must be
/// a workload.
WorkloadRun worst_run(const cluster::conform::ConformReport& conform, const std::string& history);

}  // namespace trawl::reports
