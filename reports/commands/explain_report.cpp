#include <fmt/format.h>

#include <algorithm>

#include "counterexamples/export/json.h"
#include "reports/commands/model_reports.h"
#include "reports/commands/search_section.h"

namespace trawl::reports {
namespace {

using counterexamples::StepRole;

std::string budget_text(const verify::Cause& cause) {
  std::vector<std::string> faults;
  for (const auto& [fault, count] : cause.budget) {
    faults.push_back(fmt::format("{} = {}", fault, count));
  }
  return faults.empty() ? "no fault" : fmt::format("{}", fmt::join(faults, " and "));
}

/// "step 2", "steps 1-3, 5".
std::string steps_with(StepRole role, const std::vector<StepRole>& roles) {
  std::vector<std::string> stretches;
  for (auto first = std::ranges::find(roles, role); first != roles.end();) {
    const auto end = std::find_if(first, roles.end(), [&](StepRole other) { return other != role; });
    stretches.push_back(std::to_string(first - roles.begin() + 1) +
                        (end - first == 1 ? "" : fmt::format("-{}", end - roles.begin())));
    first = std::find(end, roles.end(), role);
  }
  return fmt::format("step{} {}", std::ranges::count(roles, role) == 1 ? "" : "s",
                     fmt::join(stretches, ", "));
}

std::vector<Phrase> what_mattered(const counterexamples::Trace& trace, const std::vector<StepRole>& roles) {
  std::vector<Phrase> lines;
  const auto add = [&](const std::string& words) { lines.push_back({Tone::Plain, words}); };
  if (!roles.empty()) {
    add("What mattered:");
  }
  for (std::size_t step = 0; step < roles.size(); ++step) {
    if (roles[step] == StepRole::Fault) {
      add(fmt::format("  step {} injects {}", step + 1, fmt::join(trace.steps[step].faults, " and ")));
    } else if (roles[step] == StepRole::Race) {
      add(fmt::format("  step {} wins a race: had step {} come first, this run would not fail", step + 1,
                      step + 2));
    }
  }
  for (const auto& [role, words] :
       {std::pair(StepRole::Needed, "cannot be left out"),
        std::pair(StepRole::Fairness, "cannot be left out, or the loop is unfair"),
        std::pair(StepRole::Incidental, "can be left out, one at a time"),
        std::pair(StepRole::Unknown, "could not be judged, for a limit or a cut")}) {
    if (std::ranges::find(roles, role) != roles.end()) {
      add(fmt::format("  {} {}", steps_with(role, roles), words));
    }
  }
  return lines;
}

Narrative cause_narrative(const verify::PropertyReport& property, const verify::Cause& cause) {
  const Phrase title{Tone::Bad, fmt::format("{} is violated with {}", property.name, budget_text(cause)),
                     after_colon(property.description)};
  if (!cause.trace) {
    return {.title = title, .after = {{Tone::Plain, property.reason}}};
  }
  return {.title = title, .trace = &*cause.trace, .after = what_mattered(*cause.trace, cause.roles)};
}

Json cause_json(const verify::Cause& cause) {
  constexpr std::array role_names = {"fault", "race", "needed", "fairness", "incidental", "unknown"};
  Json json = {{"budget", Json::object()}};
  for (const auto& [fault, count] : cause.budget) {
    json["budget"][fault] = count;
  }
  if (cause.trace) {
    json["trace"] = counterexamples::trace_json(*cause.trace);
  }
  for (std::size_t step = 0; step < cause.roles.size(); ++step) {
    json["trace"]["steps"][step]["role"] = role_names.at(static_cast<std::size_t>(cause.roles[step]));
  }
  return json;
}

}  // namespace

Report explain_report(const verify::ExplainReport& explained) {
  const verify::CheckReport& check = explained.check;
  Report report = check_report(check);
  for (const auto& [name, causes, doubt] : explained.explanations) {
    const auto number = static_cast<std::size_t>(check.find(name) - check.properties.data());
    ReportItem& item = report.items[number];
    Json& json = report.fields["properties"][number];
    json["causes_complete"] = true;
    item.narratives.clear();
    std::vector<std::string> budgets;
    for (const verify::Cause& cause : causes) {
      item.narratives.push_back(cause_narrative(check.properties[number], cause));
      budgets.push_back(budget_text(cause));
      const Json entry = cause_json(cause);
      json["causes"].push_back(entry["budget"]);
      json["explanations"].push_back(entry);
    }
    item.notes = {fmt::format("needs {}", fmt::join(budgets, ", or "))};
    if (!doubt.empty()) {
      report.caveats.push_back({Caveat::Kind::Undecided,
                                fmt::format("{} may have other causes, or smaller ones: {}.", name, doubt),
                                fmt::format("/properties/{}/causes_complete", number), false});
    }
  }
  return report;
}

}  // namespace trawl::reports
