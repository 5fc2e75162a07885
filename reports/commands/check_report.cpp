#include <fmt/format.h>

#include <algorithm>

#include "reports/commands/model_reports.h"
#include "reports/commands/search_section.h"
#include "support/quantities.h"

namespace trawl::reports {
namespace {

Phrase check_verdict(const verify::PropertyReport& property, bool shows_region) {
  const Tone tone = tone_of(grade_of(property.verdict));
  if (!shows_region || property.verdict != verify::Verdict::Violated) {
    return {tone, verdict_text(property), after_colon(property.reason)};
  }
  if (!property.holds_when) {
    return {tone, verdict_text(property), ": where it holds could not be decided"};
  }
  return {tone,
          (property.holds_when->smt2 == "false" ? "never holds" : "holds when " + property.holds_when->text) +
              (property.within_bounds ? " within bounds" : "")};
}

}  // namespace

Report check_report(const verify::CheckReport& check, bool shows_regions) {
  Report report{search_section(check)};
  report.title = report.name;
  report.are_traces_background = shows_regions;
  // Those that are unknown for the reason that the whole run gives are named there, and get no rows.
  const auto undecided = std::ranges::find(report.caveats, Caveat::Kind::Undecided, &Caveat::kind);
  std::vector<std::string> unknown;
  for (std::size_t number = 0; number < check.properties.size(); ++number) {
    const verify::PropertyReport& property = check.properties[number];
    if (property.verdict == verify::Verdict::Unknown &&
        std::ranges::count(check.incomplete_because, property.reason) != 0) {
      unknown.push_back(property.name);
    } else {
      report.items[number].verdict = check_verdict(property, shows_regions);
    }
  }
  if (!unknown.empty()) {
    undecided->text += fmt::format(" Unknown: {}.", fmt::join(unknown, ", "));
  }
  if (const auto& solver = check.solver;
      solver && (shows_regions || check.verdict != verify::Verdict::Violated)) {
    const std::uint64_t lookups = std::max<std::uint64_t>(solver->cache_hits + solver->cache_misses, 1);
    report.remarks.push_back(
        {Tone::Faint, fmt::format("Solver: {}, {}% of questions answered from the cache.",
                                  counted(solver->calls, "call"), 100 * solver->cache_hits / lookups)});
  }
  report.conclusion = verdict_name(check.verdict);
  if (check.verdict == verify::Verdict::Holds) {
    report.conclusion += check.cuts.empty() ? "" : " within bounds";
    report.conclusion += has_no_faults(check) ? " with no faults" : "";
  }
  report.summary = effort_text(check);
  return report;
}

}  // namespace trawl::reports
