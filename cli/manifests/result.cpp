#include "cli/manifests/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "support/quantities.h"
#include "verify/verdict.h"

namespace trawl::cli {

using cluster::Finding;

namespace {

/// "Deployment default/web, outage, drain-blocked: the reason", for entries that differ only in their rule.
std::string not_checked_text(std::span<const cluster::NotChecked> entries) {
  std::string text = object_text(entries.front().object);
  for (const cluster::NotChecked& entry : entries) {
    text += entry.rule.empty() ? "" : ", " + entry.rule;
  }
  return text + ": " + entries.front().reason;
}

bool have_one_cause(const cluster::NotChecked& left, const cluster::NotChecked& right) {
  return std::tie(left.object, left.reason, left.file, left.line, left.is_incomplete,
                  left.accepted_because) == std::tie(right.object, right.reason, right.file, right.line,
                                                     right.is_incomplete, right.accepted_because);
}

}  // namespace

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
  const auto is_accepted = [](const cluster::NotChecked& entry) { return !entry.accepted_because.empty(); };
  const bool has_gaps = std::ranges::any_of(report.not_checked, &cluster::NotChecked::is_incomplete);
  if (report.checked.empty() && !has_gaps && std::ranges::none_of(report.not_checked, is_accepted)) {
    return ExitCode::BadInput;
  }
  verify::Conjunction all;
  all.add(verify::by_proof(!has_gaps));
  for (const Finding& finding : report.findings) {
    if (fails(finding)) {
      all.add(verify::by_counterexample(true));
    }
  }
  if (all.verdict() == verify::Verdict::Unknown) {
    return ExitCode::Incomplete;
  }
  return all.verdict() == verify::Verdict::Holds ? ExitCode::Success : ExitCode::Violation;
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
  const auto gaps = static_cast<std::size_t>(
      std::ranges::count(report.not_checked, true, &cluster::NotChecked::is_incomplete));
  return fmt::format("{}, {}{}{}; {} checked on {}", counted(errors, "error"),
                     counted(report.findings.size() - errors, "warning"),
                     gaps == 0 ? "" : ", " + counted(gaps, "gap"),
                     ignored.empty() ? "" : fmt::format(", {} ignored", ignored.size()),
                     counted(report.checked.size(), "object"), report.cluster);
}

std::vector<std::pair<std::string, std::vector<std::string>>> ManifestsResult::fine_print() const {
  const auto placed = [this](const std::string& words, const std::string& file, std::size_t line) {
    return line == 0 ? words : fmt::format("{}: {}", locate(file, line).text(), words);
  };
  std::vector<std::string> gaps;
  std::vector<std::string> not_checked;
  std::vector<std::string> excuses;
  for (auto first = report.not_checked.begin(); first != report.not_checked.end();) {
    const auto last = std::find_if_not(first, report.not_checked.end(),
                                       [&](const auto& entry) { return have_one_cause(*first, entry); });
    const std::string line = placed(not_checked_text({first, last}), first->file, first->line);
    if (first->accepted_because.empty()) {
      (first->is_incomplete ? gaps : not_checked).push_back(line);
    } else if (first->accepted_because.ends_with(first->reason)) {
      excuses.push_back(line + " (in the baseline)");
    } else {
      excuses.push_back(fmt::format("{} (accepted: {})", line, first->accepted_because));
    }
    first = last;
  }
  for (const auto& [what, count] : report.idle) {
    not_checked.push_back(fmt::format("{}: {}", what, count));
  }
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : skipped) {
    kinds.push_back(fmt::format("{} {}", count, kind));
  }
  if (!kinds.empty()) {
    not_checked.push_back(fmt::format("other kinds, skipped: {}", fmt::join(kinds, ", ")));
  }
  for (const IgnoredFinding& entry : ignored) {
    excuses.push_back(fmt::format("{}: {}", finding_title(entry.finding), entry.reason));
  }
  std::vector<std::string> notices;
  for (const cluster::Notice& notice : report.notices) {
    notices.push_back(placed(notice.message, notice.file, notice.line));
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> sections = {
      {gaps_title, gaps},
      {"Not checked", not_checked},
      {"Ignored", excuses},
      {"Notices", notices},
      {assumptions_title, report.checked.empty() ? std::vector<std::string>() : report.assumptions}};
  std::erase_if(sections, [](const auto& section) { return section.second.empty(); });
  return sections;
}

std::string object_text(const cluster::ObjectName& object) {
  return fmt::format("{} {}{}{}", object.kind, object.name_space, object.name_space.empty() ? "" : "/",
                     object.name);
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

std::string finding_paragraph(const Finding& finding) {
  std::string text;
  for (std::string sentence : finding_details(finding)) {
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
    text += fmt::format("{}{}.", text.empty() ? "" : " ", sentence);
  }
  return text;
}

}  // namespace trawl::cli
