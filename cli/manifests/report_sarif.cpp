// A result for each finding. The rest of the report becomes notifications.
#include <fmt/format.h>

#include <algorithm>

#include "cli/manifests/reports.h"
#include "cli/sarif_log.h"

namespace trawl::cli {
namespace {

SarifResult result_of(const cluster::Finding& finding, const Location& location) {
  const auto rule =
      std::ranges::find(cluster::rule_descriptions(), finding.rule, &cluster::RuleDescription::name);
  return {.rule = finding.rule,
          .rule_description = rule->summary,
          .level = severity_name(finding),
          .message = fmt::format("{}: {}", finding_title(finding), finding_paragraph(finding)),
          .place = {location.file, std::max<std::size_t>(location.line, 1)},
          .fingerprint = {"trawlFinding/v1", finding.rule + " " + object_text(finding.workload)},
          .trace = &finding.trace};
}

}  // namespace

std::string manifests_sarif(const ManifestsResult& result) {
  SarifLog log;
  if (result.exit_code() == ExitCode::BadInput) {
    log.notifications.push_back({"error", nothing_checked});
  }
  for (const cluster::Finding& finding : result.report.findings) {
    log.results.push_back(result_of(finding, result.locate(finding.file, finding.line)));
  }
  for (const auto& [title, lines] : result.fine_print()) {
    for (const std::string& line : lines) {
      log.notifications.push_back(
          {title == gaps_title ? "warning" : "note", fmt::format("{}: {}", title, line)});
    }
  }
  return log.document();
}

}  // namespace trawl::cli
