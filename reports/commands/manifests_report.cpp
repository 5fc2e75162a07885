#include "reports/commands/manifests_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "counterexamples/export/json.h"
#include "support/quantities.h"

namespace trawl::reports {
namespace {

using cluster::Finding;
using cluster::ManifestsResult;
using cluster::NotChecked;

const char* severity_name(const Finding& finding) {
  return finding.severity == cluster::Severity::Error ? "error" : "warning";
}

const char* when_name(const Finding& finding) {
  return finding.always ? "always" : "sometimes";
}

/// "rollout-stuck (always): Deployment default/web".
std::string finding_title(const Finding& finding) {
  return fmt::format("{} ({}): {}", finding.rule, when_name(finding), object_text(finding.workload));
}

/// What happens, on which cluster, and what makes it pass.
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

Json object_json(const cluster::ObjectName& object) {
  return {{"kind", object.kind}, {"namespace", object.name_space}, {"name", object.name}};
}

Json location_json(const cluster::ManifestLine& location) {
  return {{"file", location.file},
          {"line", location.line},
          {"input_file", location.input_file},
          {"input_line", location.input_line}};
}

Json finding_json(const Finding& finding, const ManifestsResult& result) {
  Json json = {{"rule", finding.rule}};
  json.update(object_json(finding.workload));
  json["severity"] = severity_name(finding);
  json["when"] = when_name(finding);
  json.update(location_json(result.locate(finding.file, finding.line)));
  json["message"] = finding.message;
  json["cluster"] = finding.cluster;
  json["fix"] = or_null(finding.fix);
  json["turns"] = or_null(finding.turns);
  json["trace"] = counterexamples::trace_json(finding.trace);
  return json;
}

Json not_checked_json(const NotChecked& entry, const ManifestsResult& result) {
  Json json = object_json(entry.object);
  json["rule"] = or_null(entry.rule);
  json["reason"] = entry.reason;
  json["incomplete"] = entry.is_incomplete;
  json["accepted"] = or_null(entry.accepted_because);
  json.update(location_json(result.locate(entry.file, entry.line)));
  return json;
}

/// The line to blame. A long one may be a whole document, secrets and all, so it is left out.
Phrase blamed_line(const Finding& finding, const ManifestsResult& result) {
  constexpr std::size_t longest = 100;
  const auto source = std::ranges::find(result.sources, finding.file, &Source::path);
  if (source == result.sources.end() || finding.line == 0) {
    return {};
  }
  std::string_view line = (*source)->line_text(finding.line);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.size() > longest
             ? Phrase()
             : Phrase{Tone::Faint, fmt::format("{:>6} |", finding.line), fmt::format(" {}", line)};
}

ReportItem finding_item(const Finding& finding, const ManifestsResult& result) {
  const cluster::ManifestLine location = result.locate(finding.file, finding.line);
  const Grade grade = result.fails(finding) ? Grade::Failed : Grade::Warned;
  const std::vector<std::string> details = finding_details(finding);
  Narrative narrative{
      .title = {tone_of(grade), fmt::format("{}: {}", location.text(), severity_name(finding)),
                ": " + finding_title(finding)},
      .quotation = blamed_line(finding, result),
      .before = {{Tone::Plain, details[0]}},
      .trace = &finding.trace,
      .steps = Narrative::Steps::Brief,
      .after = {{Tone::Plain, details[1]}}};
  if (!finding.fix.empty()) {
    narrative.after.push_back({Tone::Good, details.back()});
  }
  return {.subject = object_text(finding.workload),
          .name = finding.rule,
          .kind = severity_name(finding),
          .description =
              std::ranges::find(cluster::rule_descriptions(), finding.rule, &cluster::RuleDescription::name)
                  ->summary,
          .grade = grade,
          .verdict = {tone_of(grade), severity_name(finding),
                      fmt::format(" ({}) at {}", when_name(finding), location.text())},
          .message = finding.message,
          .full_message = fmt::format("{}: {}", finding_title(finding), finding_paragraph(finding)),
          .places = {{location.file, std::max<std::size_t>(location.line, 1)}},
          .narratives = {narrative}};
}

/// One for each finding, each thing that was not checked, and each object that has passed.
std::vector<ReportItem> manifest_items(const ManifestsResult& result) {
  std::vector<ReportItem> items;
  std::set<cluster::ObjectName> not_passed;
  for (const Finding& finding : result.report.findings) {
    not_passed.insert(finding.workload);
    items.push_back(finding_item(finding, result));
  }
  for (const auto& [finding, reason] : result.ignored) {
    items.push_back({.subject = object_text(finding.workload),
                     .name = finding.rule,
                     .grade = Grade::Skipped,
                     .message = "ignored: " + reason});
  }
  for (const NotChecked& entry : result.report.not_checked) {
    items.push_back(
        {.subject = object_text(entry.object),
         .name = entry.rule.empty() ? "not checked" : entry.rule,
         .grade = entry.is_incomplete ? Grade::Incomplete : Grade::Skipped,
         .message = entry.accepted_because.empty() ? entry.reason : "ignored: " + entry.accepted_because});
    if (entry.is_incomplete) {
      not_passed.insert(entry.object);
    }
  }
  for (const cluster::ObjectName& object : result.report.checked) {
    if (!not_passed.contains(object)) {
      items.push_back({.subject = object_text(object), .name = "checked", .grade = Grade::Passed});
    }
  }
  return items;
}

std::string with_place(const std::string& words, const cluster::ManifestLine& location) {
  return location.input_line == 0 ? words : fmt::format("{}: {}", location.text(), words);
}

bool have_one_cause(const NotChecked& left, const NotChecked& right) {
  return std::tie(left.object, left.reason, left.file, left.line, left.is_incomplete,
                  left.accepted_because) == std::tie(right.object, right.reason, right.file, right.line,
                                                     right.is_incomplete, right.accepted_because);
}

/// "Deployment default/web, outage, drain-blocked: the reason", for entries that differ only in their rule.
Caveat not_checked_caveat(std::span<const NotChecked> entries, const ManifestsResult& result) {
  const NotChecked& first = entries.front();
  Caveat caveat{first.is_incomplete ? Caveat::Kind::Gap : Caveat::Kind::NotChecked, object_text(first.object),
                "/not_checked"};
  for (const NotChecked& entry : entries) {
    caveat.text += entry.rule.empty() ? "" : ", " + entry.rule;
    caveat.value.push_back(not_checked_json(entry, result));
  }
  caveat.text = with_place(caveat.text + ": " + first.reason, result.locate(first.file, first.line));
  if (!first.accepted_because.empty()) {
    caveat.kind = Caveat::Kind::Ignored;
    caveat.text += first.accepted_because.ends_with(first.reason)
                       ? " (in the baseline)"
                       : fmt::format(" (accepted: {})", first.accepted_because);
  }
  return caveat;
}

std::vector<Caveat> manifest_caveats(const ManifestsResult& result) {
  using enum Caveat::Kind;
  const cluster::ManifestReport& report = result.report;
  std::vector<Caveat> caveats;
  for (auto first = report.not_checked.begin(); first != report.not_checked.end();) {
    const auto last = std::find_if_not(first, report.not_checked.end(),
                                       [&](const auto& entry) { return have_one_cause(*first, entry); });
    caveats.push_back(not_checked_caveat({first, last}, result));
    first = last;
  }
  for (const auto& [what, count] : report.idle) {
    caveats.push_back(
        {NotChecked, fmt::format("{}: {}", what, count), "/idle", Json::object({{what, count}})});
  }
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : result.skipped) {
    kinds.push_back(fmt::format("{} {}", count, kind));
  }
  if (!kinds.empty()) {
    caveats.push_back({NotChecked, fmt::format("other kinds, skipped: {}", fmt::join(kinds, ", ")),
                       "/skipped", result.skipped});
  }
  for (const auto& [finding, reason] : result.ignored) {
    Json json = finding_json(finding, result);
    json["reason"] = reason;
    caveats.push_back(
        {Ignored, fmt::format("{}: {}", finding_title(finding), reason), "/ignored", Json::array({json})});
  }
  for (const cluster::Notice& notice : report.notices) {
    const cluster::ManifestLine location = result.locate(notice.file, notice.line);
    Json json = location_json(location);
    json["message"] = notice.message;
    caveats.push_back({InputNotice, with_place(notice.message, location), "/notices", Json::array({json})});
  }
  for (const std::string& assumption :
       report.checked.empty() ? std::vector<std::string>() : report.assumptions) {
    caveats.push_back({Assumption, assumption, "/assumptions", Json::array({assumption})});
  }
  return caveats;
}

/// Without the caveats. Assumptions are no caveat where nothing was checked, but the JSON has them even so.
Json manifest_fields(const ManifestsResult& result) {
  const cluster::ManifestReport& report = result.report;
  Json json = {{"verdict", verdict_name(result.verdict())}, {"cluster", report.cluster}};
  for (const char* list : {"findings", "checked", "not_checked", "ignored", "notices"}) {
    json[list] = Json::array();
  }
  for (const Finding& finding : report.findings) {
    json["findings"].push_back(finding_json(finding, result));
  }
  std::ranges::transform(report.checked, std::back_inserter(json["checked"]), object_json);
  json["idle"] = Json::object();
  json["skipped"] = Json::object();
  json["assumptions"] = report.checked.empty() ? Json(report.assumptions) : Json::array();
  return json;
}

/// "1 error, 2 warnings; 3 objects checked on 3 nodes in 3 zones".
std::string manifests_summary(const ManifestsResult& result) {
  const cluster::ManifestReport& report = result.report;
  const auto errors = static_cast<std::size_t>(
      std::ranges::count(report.findings, cluster::Severity::Error, &Finding::severity));
  const auto gaps =
      static_cast<std::size_t>(std::ranges::count(report.not_checked, true, &NotChecked::is_incomplete));
  return fmt::format("{}, {}{}{}; {} checked on {}", counted(errors, "error"),
                     counted(report.findings.size() - errors, "warning"),
                     gaps == 0 ? "" : ", " + counted(gaps, "gap"),
                     result.ignored.empty() ? "" : fmt::format(", {} ignored", result.ignored.size()),
                     counted(report.checked.size(), "object"), report.cluster);
}

}  // namespace

Report manifests_report(const ManifestsResult& result) {
  Report report{{.name = "manifests",
                 .grade = grade_of(result.verdict()),
                 .reason = manifests_summary(result),
                 .items = manifest_items(result),
                 .caveats = manifest_caveats(result),
                 .fields = manifest_fields(result)}};
  report.title = "Trawl manifests";
  report.conclusion = verdict_name(result.verdict());
  report.summary = report.reason;
  if (result.has_nothing_to_check()) {
    report.reject("Nothing could be checked: the input has no workload that Trawl can model");
  }
  return report;
}

counterexamples::TraceSubject trace_subject(const Finding& finding, const ManifestsResult& result) {
  const cluster::ManifestLine location = result.locate(finding.file, finding.line);
  return {.model = fmt::format("{}:{}", location.file, location.line),
          .property = fmt::format("{} for {}", finding.rule, object_text(finding.workload)),
          .description = finding_paragraph(finding)};
}

}  // namespace trawl::reports
