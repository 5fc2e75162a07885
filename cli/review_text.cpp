#include "cli/review_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report_text.h"
#include "cli/review_words.h"

namespace trawl::cli {
namespace {

using counterexamples::StepRole;
using model::printable;
using verify::Verdict;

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

std::string roles_text(const counterexamples::Trace& trace, const std::vector<StepRole>& roles) {
  std::string text = roles.empty() ? "" : "  What mattered:\n";
  for (std::size_t step = 0; step < roles.size(); ++step) {
    if (roles[step] == StepRole::Fault) {
      text += fmt::format("    step {} injects {}\n", step + 1, fmt::join(trace.steps[step].faults, " and "));
    } else if (roles[step] == StepRole::Race) {
      text += fmt::format("    step {} wins a race: had step {} come first, this run would not fail\n",
                          step + 1, step + 2);
    }
  }
  for (const auto& [role, words] :
       {std::pair(StepRole::Needed, "cannot be left out"),
        std::pair(StepRole::Fairness, "cannot be left out, or the loop is unfair"),
        std::pair(StepRole::Incidental, "can be left out, one at a time"),
        std::pair(StepRole::Unknown, "could not be judged, for a limit or a cut")}) {
    if (std::ranges::find(roles, role) != roles.end()) {
      text += fmt::format("    {} {}\n", steps_with(role, roles), words);
    }
  }
  return text;
}

std::string explanation_text(const verify::PropertyReport& property, const verify::Explanation& explanation,
                             const Colours& colours) {
  std::string text;
  for (const verify::Cause& cause : explanation.causes) {
    const std::string title = fmt::format("{} is violated with {}", property.name, budget_text(cause));
    text += fmt::format("{}{}{}\n\n", painted(Verdict::Violated, title, colours),
                        property.description.empty() ? "" : ": ", printable(property.description));
    text += cause.trace
                ? trace_text(*cause.trace, colours) + "\n" + roles_text(*cause.trace, cause.roles) + "\n"
                : fmt::format("  {}\n\n", printable(property.reason));
  }
  return text;
}

std::string heading(const verify::VariantReport& variant, const std::string& remark, const Colours& colours) {
  return fmt::format("{}{} ({}){}{}{}\n", colours.strong, printable(variant.name), remark, colours.reset,
                     variant.description.empty() ? "" : ": ", printable(variant.description));
}

std::string closing_lines(const verify::VariantReport& variant, const Colours& colours) {
  std::string text = fine_print(variant.check, "  ", colours);
  for (const verify::ExpectationReport& expectation : variant.expectations) {
    if (expectation.outcome == verify::Outcome::Unmet) {
      text +=
          fmt::format("  {}: expected {} {}, but {}\n", painted(Verdict::Violated, "FAILED", colours),
                      expectation.property, printable(expectation.expected), printable(expectation.found));
    }
  }
  return text + "\n";
}

std::string design_text(const verify::Design& design, std::size_t width, const Colours& colours) {
  const verify::CheckReport& check = design.variant.check;
  std::string text = heading(design.variant, design_summary(design), colours);
  for (const verify::PropertyChange& change : design.changes) {
    const verify::PropertyReport* property = check.find(change.property);
    text += fmt::format("  {:<{}}  {}\n", change.property, width,
                        painted(property == nullptr ? Verdict::Unknown : property->verdict,
                                printable(change_text(design, change)), colours));
    const auto old = std::ranges::find(design.old_traces, change.property, &verify::OldTrace::property);
    if (old != design.old_traces.end()) {
      text += fmt::format("  {:<{}}    old trace {}\n", "", width, printable(old_trace_text(*old)));
    }
  }
  return text + closing_lines(design.variant, colours);
}

std::string new_traces(const verify::ReviewReport& report, const Colours& colours) {
  std::string text;
  for (const verify::Design& design : std::span(report.designs).subspan(1)) {
    for (const verify::PropertyReport& property : design.variant.check.properties) {
      if (property.trace) {
        text += fmt::format("In {}, {}", printable(design.variant.name), story(property, colours));
      }
    }
  }
  return text;
}

}  // namespace

std::string replay_text(const verify::ReplayReport& report, const Colours& colours) {
  std::string text =
      fmt::format("Replaying the trace of {} on {}{}{}\n", report.property.name, printable(report.model),
                  report.variant ? ", variant " : "", report.variant.value_or(""));
  for (const std::string& notice : report.notices) {
    text += fmt::format("{}: {}\n", painted(Verdict::Unknown, "notice", colours), printable(notice));
  }
  text += caveats_text(caveats_of(report.omissions), "", colours) + "\n";
  if (report.property.trace) {
    text += trace_text(*report.property.trace, colours) + "\n";
  } else if (report.place.line != 0) {
    text +=
        fmt::format("  {}:{} | {}\n\n", printable(report.place.file), report.place.line, report.place.text);
  }
  if (report.differs_at) {
    text +=
        fmt::format("The run differs from the saved one from {} on.\n",
                    report.differs_at == 0 ? "the start" : fmt::format("its step {}", *report.differs_at));
  }
  if (report.fate == verify::Fate::Fails || report.fate == verify::Fate::Undecided) {
    const Verdict verdict = report.fate == verify::Fate::Fails ? Verdict::Violated : Verdict::Unknown;
    return text + painted(verdict, printable(report.summary()), colours) + "\n";
  }
  return text + "This is one run; 'trawl check' tries them all.\n" +
         painted(Verdict::Holds, printable(report.summary()), colours) + "\n";
}

std::string explain_text(const verify::ExplainReport& report, const Colours& colours) {
  std::string stories;
  std::string summary;
  for (const verify::Explanation& explanation : report.explanations) {
    stories += explanation_text(*report.check.find(explanation.property), explanation, colours);
    std::vector<std::string> budgets;
    std::ranges::transform(explanation.causes, std::back_inserter(budgets), budget_text);
    summary += fmt::format("{} needs {}.\n", explanation.property, fmt::join(budgets, ", or "));
    if (!explanation.doubt.empty()) {
      summary +=
          fmt::format("  There may be other causes, or smaller ones: {}.\n", printable(explanation.doubt));
    }
  }
  return stories + (summary.empty() ? "" : "To be violated:\n" + summary + "\n") +
         verdicts_text(report.check, colours);
}

std::string review_text(const verify::ReviewReport& report, const Colours& colours) {
  std::size_t width = 0;
  for (const verify::Design& design : report.designs) {
    for (const verify::PropertyReport& property : design.variant.check.properties) {
      width = std::max(width, property.name.size());
    }
  }
  const verify::VariantReport& baseline = report.designs.front().variant;
  std::string text = new_traces(report, colours) + heading(baseline, "baseline", colours);
  for (const verify::PropertyReport& property : baseline.check.properties) {
    text += fmt::format("  {:<{}}  {}\n", property.name, width,
                        painted(property.verdict, printable(standing_text(property)), colours));
  }
  text += closing_lines(baseline, colours);
  for (const verify::Design& design : std::span(report.designs).subspan(1)) {
    text += design_text(design, width, colours);
  }
  if (report.designs.size() == 1) {
    text += "There is nothing to compare it with: add a variant, or name a second file.\n";
  }
  return text + painted(report.verdict, printable(review_conclusion(report)), colours) + "\n";
}

}  // namespace trawl::cli
