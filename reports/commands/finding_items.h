// A finding of `trawl manifests`, in words and in JSON.
#pragma once

#include <string>
#include <vector>

#include "cluster/ignoring/result.h"
#include "counterexamples/narrate/trace.h"
#include "reports/contents/report.h"

namespace trawl::reports {

/// "Deployment default/web", and its release if the run has several.
std::string subject_text(const cluster::ObjectName& object, const cluster::ManifestsResult& result);
/// "rollout-stuck (always): Deployment default/web".
std::string finding_title(const cluster::Finding& finding, const cluster::ManifestsResult& result);

Json object_json(const cluster::ObjectName& object, const cluster::ManifestsResult& result);
Json location_json(const std::string& file, std::size_t line, const cluster::ManifestsResult& result);
Json finding_json(const cluster::Finding& finding, const cluster::ManifestsResult& result);

/// One for each finding. With `joins_causes`, only the gravest of each cause has a narrative, which names the
/// others.
std::vector<ReportItem> finding_items(const cluster::ManifestsResult& result, bool joins_causes);

/// What a file with the finding's trace says that it is about.
counterexamples::TraceSubject trace_subject(const cluster::Finding& finding,
                                            const cluster::ManifestsResult& result);

}  // namespace trawl::reports
