#include "cli/manifests/result.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/quantities.h"
#include "model/source.h"

namespace trawl::cli {

using cluster::Finding;
using counterexamples::Colours;
using model::printable;

std::string Location::text() const {
  const std::string input = fmt::format("{}:{}", input_file, input_line);
  return file == input_file ? input : fmt::format("{}:{} ({})", file, line, input);
}

Location ManifestsResult::locate(const std::string& file, std::size_t line) const {
  for (const cluster::RenderedTemplate& rendered : templates) {
    const auto first = static_cast<std::size_t>(rendered.first_line);
    if (first <= line && line <= static_cast<std::size_t>(rendered.last_line) && rendered.file == file) {
      return {rendered.path, line - first + 1, file, line};
    }
  }
  return {file, line, file, line};
}

bool ManifestsResult::fails(const Finding& finding) const {
  return fails_on_warning || finding.severity == cluster::Severity::Error;
}

ExitCode ManifestsResult::exit_code() const {
  if (std::ranges::any_of(report.findings, [this](const Finding& finding) { return fails(finding); })) {
    return ExitCode::Violation;
  }
  if (std::ranges::any_of(report.not_checked, &cluster::NotChecked::is_over_budget)) {
    return ExitCode::Incomplete;
  }
  return report.checked.empty() ? ExitCode::BadInput : ExitCode::Success;
}

const char* ManifestsResult::verdict() const {
  const ExitCode code = exit_code();
  if (code == ExitCode::Success) {
    return "holds";
  }
  return code == ExitCode::Violation ? "violated" : "incomplete";
}

std::string ManifestsResult::summary() const {
  const auto errors = static_cast<std::size_t>(
      std::ranges::count(report.findings, cluster::Severity::Error, &Finding::severity));
  return fmt::format("{}, {}{}; {} checked on {}", counted(errors, "error"),
                     counted(report.findings.size() - errors, "warning"),
                     ignored.empty() ? "" : fmt::format(", {} ignored", ignored.size()),
                     counted(report.checked.size(), "object"), report.cluster);
}

std::vector<std::pair<std::string, std::vector<std::string>>> ManifestsResult::fine_print() const {
  const auto placed = [this](const std::string& words, const std::string& file, std::size_t line) {
    return line == 0 ? words : fmt::format("{}: {}", locate(file, line).text(), words);
  };
  std::vector<std::string> not_checked;
  for (const cluster::NotChecked& entry : report.not_checked) {
    not_checked.push_back(placed(not_checked_text(entry), entry.file, entry.line));
  }
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : skipped) {
    kinds.push_back(fmt::format("{} {}", count, kind));
  }
  if (!kinds.empty()) {
    not_checked.push_back(fmt::format("other kinds, skipped: {}", fmt::join(kinds, ", ")));
  }
  std::vector<std::string> excuses;
  for (const IgnoredFinding& entry : ignored) {
    excuses.push_back(fmt::format("{}: {}", finding_title(entry.finding), entry.reason));
  }
  std::vector<std::string> notices;
  for (const cluster::Notice& notice : report.notices) {
    notices.push_back(placed(notice.message, notice.file, notice.line));
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> sections = {
      {"Not checked", not_checked},
      {"Ignored", excuses},
      {"Notices", notices},
      {"Assumed", report.checked.empty() ? std::vector<std::string>() : report.assumptions}};
  std::erase_if(sections, [](const auto& section) { return section.second.empty(); });
  return sections;
}

std::string object_text(const cluster::ObjectName& object) {
  return fmt::format("{} {}{}{}", object.kind, object.name_space, object.name_space.empty() ? "" : "/",
                     object.name);
}

std::string not_checked_text(const cluster::NotChecked& entry) {
  return fmt::format("{}{}: {}", object_text(entry.object), entry.rule.empty() ? "" : ", " + entry.rule,
                     entry.reason);
}

const char* severity_name(const Finding& finding) {
  return finding.severity == cluster::Severity::Error ? "error" : "warning";
}

const char* when_name(const Finding& finding) {
  return finding.always ? "always" : "sometimes";
}

std::string finding_title(const Finding& finding) {
  return fmt::format("{} ({}): {}", finding.rule, when_name(finding), object_text(finding.workload));
}

std::vector<std::string> finding_details(const Finding& finding) {
  std::vector<std::string> lines = {
      finding.message,
      fmt::format("cluster: {}{}", finding.cluster, finding.turns.empty() ? "" : "; " + finding.turns)};
  if (!finding.fix.empty()) {
    lines.push_back("fix: " + finding.fix);
  }
  return lines;
}

std::string finding_story(const Finding& finding, const Colours& colours) {
  std::string text;
  for (const std::string& line : finding_details(finding)) {
    text += fmt::format("  {}\n", printable(line));
  }
  return text + "\n" + trace_text(finding.trace, colours);
}

std::string fine_print_text(const ManifestsResult& result, const Colours& colours) {
  std::string text;
  for (const auto& [title, lines] : result.fine_print()) {
    text += fmt::format("{}{}:{}\n", colours.strong, title, colours.reset);
    for (const std::string& line : lines) {
      text += fmt::format("  {}\n", printable(line));
    }
  }
  return text;
}

std::string manifests_text(const ManifestsResult& result, const Colours& colours) {
  const ExitCode code = result.exit_code();
  std::string text = code == ExitCode::BadInput ? fmt::format("{}.\n", nothing_checked) : "";
  for (const Finding& finding : result.report.findings) {
    text += fmt::format(
        "{}: {}{}{}: {}{}{}\n{}\n", printable(result.locate(finding.file, finding.line).text()),
        result.fails(finding) ? colours.bad : colours.unsure, severity_name(finding), colours.reset,
        colours.strong, printable(finding_title(finding)), colours.reset, finding_story(finding, colours));
  }
  const std::string& alarm = code == ExitCode::Violation ? colours.bad : colours.unsure;
  return fmt::format("{}{}{}{}{} ({})\n", text, fine_print_text(result, colours),
                     code == ExitCode::Success ? colours.good : alarm, result.verdict(), colours.reset,
                     printable(result.summary()));
}

}  // namespace trawl::cli
