#include <fmt/format.h>

#include <algorithm>

#include "cli/manifests/reports.h"
#include "cli/markdown_parts.h"
#include "counterexamples/export/markdown.h"

namespace trawl::cli {

using counterexamples::markdown_text;

std::string manifests_markdown(const ManifestsResult& result) {
  const bool is_empty = result.exit_code() == ExitCode::BadInput;
  std::string text = fmt::format("## Trawl manifests: {}\n\n{}.\n\n", result.verdict(),
                                 is_empty ? nothing_checked : markdown_text(result.summary()));
  Appendix appendix;
  if (!result.report.findings.empty()) {
    text += table_head({"Severity", "Rule", "Workload", "Place", "What happens"});
  }
  for (const cluster::Finding& finding : result.report.findings) {
    std::vector<std::string> details = finding_details(finding);
    std::ranges::transform(details, details.begin(), markdown_text);
    text += row({cell(severity_name(finding), result.fails(finding)),
                 markdown_text(fmt::format("{} ({})", finding.rule, when_name(finding))),
                 markdown_text(object_text(finding.workload)),
                 markdown_text(result.locate(finding.file, finding.line).text()),
                 fmt::format("{}", fmt::join(details, "<br>"))});
    appendix.add(finding_title(finding), finding.trace);
  }
  text += result.report.findings.empty() ? "" : "\n";
  for (const auto& [title, lines] : result.fine_print()) {
    text += fmt::format("### {}\n\n", title);
    for (const std::string& line : lines) {
      text += fmt::format("- {}\n", markdown_text(line));
    }
    text += "\n";
  }
  return appendix.after(text);
}

}  // namespace trawl::cli
