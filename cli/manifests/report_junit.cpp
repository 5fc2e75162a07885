// One suite, with a case for each finding, each object that has none, and each thing that was not checked.
#include <set>

#include "cli/junit_document.h"
#include "cli/manifests/reports.h"

namespace trawl::cli {

std::string manifests_junit(const ManifestsResult& result) {
  using enum JunitCase::Outcome;
  std::vector<JunitCase> cases;
  std::set<cluster::ObjectName> not_clean;
  if (result.exit_code() == ExitCode::BadInput) {
    cases.push_back({"manifests", "input", Error, "input", nothing_checked});
  }
  for (const cluster::Finding& finding : result.report.findings) {
    not_clean.insert(finding.workload);
    cases.push_back({object_text(finding.workload), finding.rule, result.fails(finding) ? Failure : Passed,
                     severity_name(finding), finding.message, finding_text(finding, result, {})});
  }
  for (const auto& [finding, reason] : result.ignored) {
    cases.push_back({object_text(finding.workload), finding.rule, Skipped, "", "ignored: " + reason});
  }
  for (const cluster::NotChecked& entry : result.report.not_checked) {
    cases.push_back({object_text(entry.object), entry.rule.empty() ? "not checked" : entry.rule,
                     entry.is_incomplete ? Error : Skipped, "incomplete",
 entry.accepted_because.empty() ? entry.reason : "ignored: " + entry.accepted_because});
    if (entry.is_incomplete) {
      not_clean.insert(entry.object);
    }
  }
  for (const cluster::ObjectName& object : result.report.checked) {
    if (!not_clean.contains(object)) {
      cases.push_back({object_text(object), "checked"});
    }
  }
  return junit_document({{"manifests", cases, fine_print_text(result, {})}});
}

}  // namespace trawl::cli
