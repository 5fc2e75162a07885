#include "reports/commands/finding_items.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <map>
#include <tuple>

#include "cluster/origins/origins.h"
#include "counterexamples/export/json.h"

namespace trawl::reports {
namespace {

using cluster::Finding;
using cluster::ManifestLine;
using cluster::ManifestsResult;
/// The findings of one cause.
using Kin = std::vector<const Finding*>;

const char* severity_name(const Finding& finding) {
  return finding.severity == cluster::Severity::Error ? "error" : "warning";
}

const char* when_name(const Finding& finding) {
  return finding.always ? "always" : "sometimes";
}

/// " [new]", or nothing if the old release is not known.
std::string standing_mark(const Finding& finding, const ManifestsResult& result) {
  constexpr std::array marks = {" [new]", " [already there]", " [mended]"};
  return result.is_of_change ? marks.at(static_cast<std::size_t>(finding.standing)) : "";
}

ManifestLine location_of(const Finding& finding, const ManifestsResult& result) {
  return result.origins->locate(finding.file, finding.line);
}

std::string cluster_line(const Finding& finding) {
  return fmt::format("cluster: {}{}", finding.cluster, finding.turns.empty() ? "" : "; " + finding.turns);
}

/// What happens, on which cluster, and what makes it pass.
/// Empty words stay so.
std::string as_sentence(std::string words) {
  if (!words.empty()) {
    words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
    words += '.';
  }
  return words;
}

/// What happens, and on which cluster.
std::vector<std::string> finding_sentences(const Finding& finding) {
  std::vector<std::string> sentences = {as_sentence(finding.message), as_sentence(cluster_line(finding))};
  std::erase(sentences, "");
  return sentences;
}

std::string finding_paragraph(const Finding& finding) {
  return fmt::format("{}{}", fmt::join(finding_sentences(finding), " "),
                     finding.fix.empty() ? "" : " Fix: " + finding.fix + ".");
}

/// Empty if it is long, since it may then be a whole document, secrets and all.
std::string blamed_text(const Finding& finding, const ManifestsResult& result) {
  constexpr std::size_t longest = 100;
  const std::string line =
      boost::trim_left_copy(std::string(result.origins->line_text(finding.file, finding.line)));
  return line.size() > longest ? "" : line;
}

void add_fix(const Finding& finding, Narrative& narrative) {
  if (!finding.fix.empty()) {
    narrative.after.push_back({Tone::Good, "fix: " + finding.fix});
  }
  if (finding.diff.empty()) {
    return;
  }
  std::vector<std::string> lines;
  for (const std::string& line : boost::split(lines, finding.diff, boost::is_any_of("\r\n"))) {
    const Tone unless_added = line.starts_with('-') ? Tone::Bad : Tone::Faint;
    narrative.patch.push_back({line.starts_with('+') ? Tone::Good : unless_added, line});
  }
  if (finding.is_diff_of_rendering) {
    narrative.patch.erase(narrative.patch.begin());
    narrative.patch.front() = {Tone::Faint, "in the rendered YAML:"};
  }
}

Narrative narrative_of(const Kin& kin, const ManifestsResult& result) {
  const Finding& first = *kin.front();
  const ManifestLine location = location_of(first, result);
  Narrative narrative{.title = {result.fails(first) ? Tone::Bad : Tone::Unsure,
                                fmt::format("{}: {}", location.text(), severity_name(first)),
                                ": " + finding_title(first, result) + standing_mark(first, result)},
                      .before = {{Tone::Plain, first.message}},
                      .trace = &first.trace,
                      .steps = Narrative::Steps::Brief,
                      .after = {{Tone::Plain, cluster_line(first)}}};
  if (const std::string text = blamed_text(first, result); !text.empty()) {
    narrative.quotation = {
        Tone::Faint, fmt::format("{:>6} |", location.line == 0 ? first.line : location.line), " " + text};
  }
  for (const Finding* other : kin) {
    if (other != &first) {
      const std::string place = location_of(*other, result).text();
      narrative.before.push_back(
          {Tone::Plain,
           fmt::format("also {}: {}{}{}{}", severity_name(*other), finding_title(*other, result),
                       standing_mark(*other, result), place == location.text() ? "" : ", at " + place,
                       other->message == first.message ? "" : ": " + other->message)});
      if (!other->fix.empty() && other->fix != first.fix) {
        narrative.before.back().words += "; " + other->fix;
      }
    }
  }
  add_fix(first, narrative);
  return narrative;
}

ReportItem item_of(const Finding& finding, const ManifestsResult& result) {
  const ManifestLine location = location_of(finding, result);
  const Grade grade = result.fails(finding) ? Grade::Failed : Grade::Warned;
  const auto rule =
      std::ranges::find(cluster::rule_descriptions(), finding.rule, &cluster::RuleDescription::name);
  return {.subject = subject_text(finding.workload, result),
          .name = finding.rule,
          .kind = severity_name(finding),
          .description = rule->summary,
          .grade = grade,
          .verdict = {tone_of(grade), severity_name(finding),
                      fmt::format(" ({}){} at {}", when_name(finding), standing_mark(finding, result),
                                  location.text())},
          .message = finding.message,
          .full_message = fmt::format("{}: {}", finding_title(finding, result), finding_paragraph(finding)),
          .places = {{location.file, std::max<std::size_t>(location.line, 1)}},
          .help = rule->help};
}

/// The line of a template stands for all that it renders. A line that holds a whole document stands for no
/// one field.
std::string cause_of(const Finding& finding, const ManifestsResult& result) {
  const ManifestLine location = location_of(finding, result);
  if (blamed_text(finding, result).empty()) {
    return fmt::format("{} {}", finding.rule, object_text(finding.workload));
  }
  return location.line == 0 ? fmt::format("{}:{}", finding.file, finding.line)
                            : fmt::format("{}:{}", location.file, location.line);
}

/// Each starts with its gravest.
std::vector<Kin> by_cause(const ManifestsResult& result) {
  std::vector<Kin> groups;
  std::map<std::string, std::size_t> known;
  for (const Finding& finding : result.report.findings) {
    const auto stated = known.find(finding.cause);
    const std::size_t group =
        known.try_emplace(cause_of(finding, result), stated == known.end() ? groups.size() : stated->second)
            .first->second;
    if (!finding.cause.empty()) {
      known.emplace(finding.cause, group);
    }
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(&finding);
  }
  for (Kin& kin : groups) {
    std::ranges::stable_sort(kin, std::greater(), [&](const Finding* each) {
      return std::tuple(result.fails(*each), each->severity, !each->diff.empty());
    });
  }
  return groups;
}

}  // namespace

std::string subject_text(const cluster::ObjectName& object, const ManifestsResult& result) {
  return object_text(object) + (result.release.empty() ? "" : " in release " + result.release);
}

std::string finding_title(const Finding& finding, const ManifestsResult& result) {
  return fmt::format("{} ({}): {}", finding.rule, when_name(finding), subject_text(finding.workload, result));
}

Json object_json(const cluster::ObjectName& object, const ManifestsResult& result) {
  Json json = {{"kind", object.kind}, {"namespace", object.name_space}, {"name", object.name}};
  if (!result.release.empty()) {
    json["release"] = result.release;
  }
  return json;
}

Json location_json(const std::string& file, std::size_t line, const ManifestsResult& result) {
  const ManifestLine location = result.origins->locate(file, line);
  Json json = {{"file", location.file},
               {"line", location.line},
               {"input_file", location.input_file},
               {"input_line", location.input_line}};
  if (!location.template_name.empty()) {
    json["template"] = location.template_name;
  }
  return json;
}

Json finding_json(const Finding& finding, const ManifestsResult& result) {
  constexpr std::array standings = {"new", "existing", "mended"};
  Json json = {{"rule", finding.rule}};
  json.update(object_json(finding.workload, result));
  json["severity"] = severity_name(finding);
  json["when"] = when_name(finding);
  json["standing"] =
      or_null(result.is_of_change ? standings.at(static_cast<std::size_t>(finding.standing)) : "");
  json.update(location_json(finding.file, finding.line, result));
  json["message"] = finding.message;
  json["cluster"] = finding.cluster;
  json["fix"] = or_null(finding.fix);
  json["diff"] = or_null(finding.diff);
  json["turns"] = or_null(finding.turns);
  json["trace"] = counterexamples::trace_json(finding.trace);
  return json;
}

std::vector<ReportItem> finding_items(const ManifestsResult& result, bool joins_causes) {
  std::vector<Kin> groups = joins_causes ? by_cause(result) : std::vector<Kin>();
  for (std::size_t index = 0; !joins_causes && index < result.report.findings.size(); ++index) {
    groups.push_back({&result.report.findings[index]});
  }
  std::vector<ReportItem> items;
  for (const Kin& kin : groups) {
    for (const Finding* finding : kin) {
      items.push_back(item_of(*finding, result));
    }
    items[items.size() - kin.size()].narratives = {narrative_of(kin, result)};
  }
  return items;
}

counterexamples::TraceSubject trace_subject(const Finding& finding, const ManifestsResult& result) {
  const ManifestLine location = location_of(finding, result);
  return {.model = location.line == 0 ? location.file : fmt::format("{}:{}", location.file, location.line),
          .property = fmt::format("{} for {}", finding.rule, subject_text(finding.workload, result)),
          .description = finding_paragraph(finding),
          .severity = severity_name(finding),
          .blamed = {finding.file, finding.line, blamed_text(finding, result)},
          .details = finding_sentences(finding),
          .fix = finding.fix};
}

}  // namespace trawl::reports
