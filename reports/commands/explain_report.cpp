#include <fmt/format.h>

#include <algorithm>

#include "counterexamples/export/json.h"
#include "counterexamples/story/story.h"
#include "reports/commands/model_reports.h"
#include "reports/commands/search_section.h"

namespace trawl::reports {
namespace {

using counterexamples::Race;
using counterexamples::StepRole;
using counterexamples::Story;
using counterexamples::StoryLine;

std::string budget_text(const verify::Cause& cause) {
  std::vector<std::string> faults;
  for (const auto& [fault, count] : cause.budget) {
    faults.push_back(fmt::format("{} = {}", fault, count));
  }
  return faults.empty() ? "no fault" : fmt::format("{}", fmt::join(faults, " and "));
}

/// "Step 2", "Steps 1-3, 5".
std::string steps_with(StepRole role, const std::vector<StepRole>& roles) {
  std::vector<std::string> stretches;
  for (auto first = std::ranges::find(roles, role); first != roles.end();) {
    const auto end = std::find_if(first, roles.end(), [&](StepRole other) { return other != role; });
    stretches.push_back(std::to_string(first - roles.begin() + 1) +
                        (end - first == 1 ? "" : fmt::format("-{}", end - roles.begin())));
    first = std::find(end, roles.end(), role);
  }
  return fmt::format("Step{} {}", std::ranges::count(roles, role) == 1 ? "" : "s",
                     fmt::join(stretches, ", "));
}

std::string sentence_of(const StoryLine& line) {
  return line.actor.empty() ? line.text() : line.actor + " " + line.text();
}

/// "the stale read at step 9", or "step 2 before step 3".
std::string race_name(const Race& race) {
  if (race.kind == Race::Kind::StaleRead) {
    return fmt::format("the stale read at step {}", race.step + 1);
  }
  if (race.rival) {
    return fmt::format("step {} before step {}", race.step + 1, *race.rival + 1);
  }
  const std::string actor = story_of(race.other_run).steps[race.rival_there].actor;
  return fmt::format("step {} before {}", race.step + 1, actor.empty() ? "time passes" : actor + " acts");
}

/// Names the race, and tells how the run goes with it the other way round.
void add_race(const Race& race, const Story& story, std::vector<Phrase>& lines) {
  const Story other = story_of(race.other_run);
  const std::size_t number = race.step + 1;
  const auto add = [&](const std::string& label, const std::string& words) {
    lines.push_back({Tone::Plain, fmt::format("  {}: {}", label, words)});
  };
  const std::string own = fmt::format("step {}", number);
  if (race.kind == Race::Kind::StaleRead) {
    lines.push_back({Tone::Strong, fmt::format("The race is the stale read at step {}.", number)});
    add(own, sentence_of(story.steps[race.step]));
  } else if (race.rival) {
    lines.push_back(
        {Tone::Strong, fmt::format("The race is between steps {} and {}.", number, *race.rival + 1)});
    add(own, sentence_of(story.steps[race.step]));
    add(fmt::format("step {}", *race.rival + 1), sentence_of(story.steps[*race.rival]));
  } else {
    lines.push_back(
        {Tone::Strong, fmt::format("The race is between step {} and a step that comes too late.", number)});
    add(own, sentence_of(story.steps[race.step]));
    add("too late", sentence_of(other.steps[race.rival_there]));
  }
  lines.push_back({Tone::Good,
                   race.kind == Race::Kind::StaleRead ? "With that read fresh" : "In the other order",
                   ", the same run was taken to its end, and does not fail."});
  const std::string instead = race.step_there ? sentence_of(other.steps[*race.step_there]) : "";
  if (!race.step_there) {
    lines.push_back({Tone::Plain, fmt::format("  {} then does not happen", own)});
  } else if (instead != sentence_of(story.steps[race.step])) {
    add(own + " becomes", instead);
  }
}

std::vector<Phrase> what_mattered(const verify::Cause& cause) {
  std::vector<Phrase> lines;
  for (const Race& race : cause.races.races) {
    add_race(race, story_of(cause.violation.trace.value()), lines);
  }
  if (!cause.races.is_complete) {
    lines.push_back({Tone::Unsure, "No race was found before a limit ended the experiments."});
  } else if (lines.empty() && !cause.roles.empty()) {
    lines.push_back(
        {Tone::Strong, "No race was found.",
         " No fresh read and no other order that was tried avoids the failure, so look at what the "
         "steps do."});
  }
  for (const auto& [role, words] :
       {std::pair(StepRole::Incidental, "can be left out, one at a time"),
        std::pair(StepRole::Unknown, "could not be judged, for a limit or a cut")}) {
    if (std::ranges::find(cause.roles, role) != cause.roles.end()) {
      lines.push_back({Tone::Faint, fmt::format("{} {}.", steps_with(role, cause.roles), words)});
    }
  }
  return lines;
}

Narrative cause_narrative(const verify::Cause& cause, bool is_further) {
  const verify::PropertyReport& property = cause.violation;
  const Phrase title{
      Tone::Bad,
      fmt::format("{} is {} with {}", property.name,
                  is_further ? "also violated, for another cause," : "violated", budget_text(cause)),
      after_colon(property.description)};
  if (!property.trace) {
    return {.title = title, .after = {{Tone::Plain, property.reason}}};
  }
  return {.title = title, .trace = &*property.trace, .after = what_mattered(cause)};
}

/// "no fault: the stale read at step 9".
std::string cause_summary(const verify::Cause& cause) {
  std::vector<std::string> races;
  std::ranges::transform(cause.races.races, std::back_inserter(races), race_name);
  return budget_text(cause) + (races.empty() ? "" : fmt::format(", and {}", fmt::join(races, " and ")));
}

Json race_json(const Race& race) {
  const bool is_order = race.kind == Race::Kind::Order;
  return {{"kind", is_order ? "order" : "stale_read"},
          {"step", race.step + 1},
          {"rival_step", is_order && race.rival ? Json(*race.rival + 1) : Json()},
          {"rival_instance", is_order ? Json(race.other_run.steps[race.rival_there].instance) : Json()},
          {"other_run", counterexamples::trace_json(race.other_run)}};
}

Json cause_json(const verify::Cause& cause) {
  constexpr std::array role_names = {"fault", "needed", "fairness", "incidental", "unknown"};
  Json json = {
      {"budget", Json::object()}, {"races", Json::array()}, {"races_complete", cause.races.is_complete}};
  for (const auto& [fault, count] : cause.budget) {
    json["budget"][fault] = count;
  }
  std::ranges::transform(cause.races.races, std::back_inserter(json["races"]), race_json);
  if (cause.violation.trace) {
    json["trace"] = counterexamples::trace_json(*cause.violation.trace);
  }
  for (std::size_t step = 0; step < cause.roles.size(); ++step) {
    const bool races =
        cause.roles[step] != StepRole::Fault && std::ranges::count(cause.races.races, step, &Race::step) != 0;
    json["trace"]["steps"][step]["role"] =
        races ? "race" : role_names.at(static_cast<std::size_t>(cause.roles[step]));
  }
  return json;
}

void add_further(const verify::FurtherCauses& further, std::size_t number, Report& report) {
  ReportItem& item = report.items[number];
  Json& json = report.fields["properties"][number];
  json["next_causes"] = Json::array();
  json["next_causes_complete"] = true;
  for (const verify::Cause& cause : further.causes) {
    item.narratives.push_back(cause_narrative(cause, true));
    item.notes.push_back("or else " + cause_summary(cause));
    json["next_causes"].push_back(cause_json(cause));
  }
  if (further.doubt.empty()) {
    item.notes.emplace_back("no counterexample is left once that is ruled out; check a fix even so");
    return;
  }
  report.caveats.push_back({Caveat::Kind::Undecided,
                            fmt::format("{} may have further causes: {}.", item.name, further.doubt),
                            fmt::format("/properties/{}/next_causes_complete", number), false});
}

}  // namespace

Report explain_report(const verify::ExplainReport& explained) {
  const verify::CheckReport& check = explained.check;
  Report report = check_report(check);
  bool may_hide_others = false;
  for (const auto& [name, causes, doubt, further] : explained.explanations) {
    const auto number = static_cast<std::size_t>(check.find(name) - check.properties.data());
    ReportItem& item = report.items[number];
    Json& json = report.fields["properties"][number];
    json["causes_complete"] = true;
    item.narratives.clear();
    item.notes.clear();
    for (const verify::Cause& cause : causes) {
      item.narratives.push_back(cause_narrative(cause, false));
      item.notes.push_back((item.notes.empty() ? "needs " : "or else ") + cause_summary(cause));
      const Json entry = cause_json(cause);
      json["causes"].push_back(entry["budget"]);
      json["explanations"].push_back(entry);
    }
    if (!doubt.empty()) {
      report.caveats.push_back({Caveat::Kind::Undecided,
                                fmt::format("{} may have other causes, or smaller ones: {}.", name, doubt),
                                fmt::format("/properties/{}/causes_complete", number), false});
    }
    if (further) {
      add_further(*further, number, report);
    }
    may_hide_others = may_hide_others || (!further && causes.front().violation.trace);
  }
  if (explained.spares_faults) {
    report.remarks.push_back(
        {Tone::Plain,
         "It fails with no fault. With --faults 1 the other properties are tried under faults too."});
  }
  if (may_hide_others) {
    report.remarks.push_back(
        {Tone::Plain, "One bug can hide another: add --next for a counterexample with a different cause."});
  }
  return report;
}

}  // namespace trawl::reports
