// Workloads are judged one by one. Each controller sees the others only through what they wrote, which the
// history gives, so runs that explain each of them make a run that explains all.
#include "cluster/conform/search/conform.h"

#include <fmt/format.h>

#include "cluster/conform/search/diagnosis.h"
#include "cluster/conform/timeline/timeline.h"

namespace trawl::cluster::conform {
namespace {

using verify::Verdict;

/// A cluster drops a StatefulSet's maxUnavailable unless a feature gate is on, so a manifest that has one
/// leaves two healthy clusters to try.
WorkloadReport diagnose_with_any_gate(Timeline timeline, const ConformOptions& options) {
  WorkloadReport report = diagnose(timeline, options);
  if (report.verdict == Verdict::Holds || timeline.shows_spec || !timeline.needs_feature_gate()) {
    return report;
  }
  timeline.workload.max_unavailable = {1};
  WorkloadReport without_gate = diagnose(timeline, options);
  return without_gate.verdict == Verdict::Violated ? report : without_gate;
}

WorkloadReport check_timeline(const Timeline& timeline, const ConformOptions& options) {
  // With no events there is nothing to explain.
  WorkloadReport report = timeline.events.empty()
                              ? WorkloadReport{.name = timeline.name, .verdict = verify::by_proof(true)}
                              : diagnose_with_any_gate(timeline, options);
  if (timeline.unchecked && report.verdict == Verdict::Holds) {
    const Place& place = timeline.unchecked->place;
    report.verdict = Verdict::Unknown;
    report.reason = fmt::format("{}:{}: {}", place.file, place.line, timeline.unchecked->message);
  }
  return report;
}

}  // namespace

Verdict ConformReport::verdict() const {
  verify::Conjunction all;
  for (const WorkloadReport& workload : workloads) {
    all.add(workload.verdict);
  }
  return all.verdict();
}

ConformReport check_history(const History& history, const Objects& manifests, const ConformOptions& options) {
  ConformReport report{history.form, history.records, {}, history.ignored, history.notices};
  const std::vector<Subject> subjects = find_subjects(history, manifests, report.ignored);
  for (const Subject& subject : subjects) {
    const bool is_late = options.deadline && std::chrono::steady_clock::now() > *options.deadline;
    if (is_late || (options.interrupt != nullptr && *options.interrupt)) {
      report.workloads.push_back({.name = subject.name, .reason = "the search had been stopped"});
    } else {
      report.workloads.push_back(
          check_timeline(make_timeline(subject, subjects, history, manifests), options));
    }
  }
  return report;
}

}  // namespace trawl::cluster::conform
