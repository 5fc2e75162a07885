// Workloads are judged one by one. Each controller sees the others only through what they wrote, which the
// history gives, so runs that explain each of them make a run that explains all.
#include "cluster/history/conform.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/history/script/script.h"
#include "cluster/history/search/inquiry.h"

namespace trawl::cluster::history {

Verdict ConformReport::verdict() const {
  return workloads.empty() ? Verdict::Incomplete
                           : std::ranges::max(workloads, {}, &WorkloadReport::verdict).verdict;
}

ConformReport conform(const History& history, const Objects& manifests, const ConformOptions& options) {
  ConformReport report{history.form, history.records, {}, history.ignored, history.notices};
  const std::vector<Subject> subjects = find_subjects(history, manifests, report.ignored);
  for (const Subject& subject : subjects) {
    const bool is_late = options.deadline && std::chrono::steady_clock::now() > *options.deadline;
    if (is_late || (options.interrupt != nullptr && *options.interrupt)) {
      report.workloads.push_back(
          {.name = subject.name, .verdict = Verdict::Incomplete, .reason = "the search had been stopped"});
      continue;
    }
    const Script script = write_script(subject, subjects, history, manifests);
    WorkloadReport& workload = report.workloads.emplace_back(
        script.events.empty() ? WorkloadReport{.name = script.name} : inquire(script, options));
    if (script.unchecked && workload.verdict == Verdict::Explained) {
      const Place& place = script.unchecked->place;
      workload.verdict = Verdict::Incomplete;
      workload.reason = fmt::format("{}:{}: {}", place.file, place.line, script.unchecked->message);
    }
  }
  return report;
}

}  // namespace trawl::cluster::history
