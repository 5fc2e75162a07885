#include "cli/report_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/quantities.h"

namespace trawl::cli {
namespace {

using model::printable;
using verify::CheckReport;
using verify::PropertyReport;
using verify::Verdict;

std::string verdict_table(const CheckReport& report, const Colours& colours, bool shows_regions) {
  std::size_t width = 0;
  for (const PropertyReport& property : report.properties) {
    width = std::max(width, property.name.size());
  }
  std::string text;
  for (const PropertyReport& property : report.properties) {
    const bool is_solved = shows_regions && property.verdict == Verdict::Violated;
    std::string detail = property.reason;
    if (is_solved) {
      detail = property.holds_when ? "" : "where it holds could not be decided";
    }
    // The run's own last lines say why it is incomplete.
    if (std::ranges::find(report.incomplete_because, detail) != report.incomplete_because.end()) {
      detail.clear();
    }
    text += fmt::format("  {:<{}}  {}{}\n", property.name, width,
                        painted(property.verdict, verdict_text(property, shows_regions), colours),
                        detail.empty() ? "" : ": " + printable(detail));
  }
  return text;
}

std::string effort(const CheckReport& report) {
  return fmt::format("{}, depth {}, {:.2f} s", counted(report.states, "state"), report.depth, report.seconds);
}

std::string conclusion(const CheckReport& report, const Colours& colours) {
  std::string text = "\n" + fine_print(report, "", colours);
  for (const std::string& reason : report.incomplete_because) {
    text += fmt::format("Not everything was decided: {}.\n", printable(reason));
  }
  if (const auto& solver = report.solver) {
    const std::uint64_t lookups = std::max<std::uint64_t>(solver->cache_hits + solver->cache_misses, 1);
    text += fmt::format("{}Solver: {}, {}% of questions answered from the cache.{}\n", colours.faint,
                        counted(solver->calls, "call"), 100 * solver->cache_hits / lookups, colours.reset);
  }
  return text +
         fmt::format("{} ({})\n", painted(report.verdict, run_verdict_text(report), colours), effort(report));
}

}  // namespace

std::string painted(Verdict verdict, const std::string& text, const Colours& colours) {
  const std::string& colour = verdict == Verdict::Holds      ? colours.good
                              : verdict == Verdict::Violated ? colours.bad
                                                             : colours.unsure;
  return colour + text + colours.reset;
}

std::string story(const PropertyReport& property, const Colours& colours) {
  if (!property.trace) {
    return "";
  }
  const std::string description = property.description.empty() ? "" : ": " + printable(property.description);
  return fmt::format("{}{}\n\n{}\n", painted(Verdict::Violated, property.name + " is violated", colours),
                     description, counterexamples::trace_text(*property.trace, colours));
}

std::string caveats_text(const std::vector<Caveat>& caveats, const std::string& indent,
                         const Colours& colours) {
  std::string text;
  for (const Caveat& caveat : caveats) {
    text += fmt::format("{}{}: {}\n", indent, painted(Verdict::Unknown, caveat.label, colours),
                        printable(caveat.text));
  }
  return text;
}

std::string fine_print(const CheckReport& report, const std::string& indent, const Colours& colours) {
  return fmt::format("{}{}{}{}\n", indent, colours.faint, bounds_text(report), colours.reset) +
         caveats_text(caveats_of(report), indent, colours);
}

std::string verdict_text(const PropertyReport& property, bool shows_region) {
  std::string verdict = verdict_name(property.verdict);
  if (shows_region && property.verdict == Verdict::Violated && property.holds_when) {
    verdict =
        property.holds_when->smt2 == "false" ? "never holds" : "holds when " + property.holds_when->text;
  }
  return verdict + (property.within_bounds ? " within bounds" : "");
}

std::string violation_title(const PropertyReport& property) {
  return property.name + " is violated" + (property.description.empty() ? "" : ": " + property.description);
}

const char* verdict_name(Verdict verdict) {
  return verdict == Verdict::Unknown ? "unknown" : run_verdict_name(verdict);
}

const char* run_verdict_name(Verdict verdict) {
  if (verdict == Verdict::Unknown) {
    return "incomplete";
  }
  return verdict == Verdict::Holds ? "holds" : "violated";
}

std::string run_verdict_text(const CheckReport& report) {
  if (report.verdict != Verdict::Holds) {
    return run_verdict_name(report.verdict);
  }
  return fmt::format("holds{}{}", report.cuts.empty() ? "" : " within bounds",
                     has_no_faults(report) ? " with no faults" : "");
}

std::string verdicts_text(const CheckReport& report, const Colours& colours) {
  return verdict_table(report, colours, false) + conclusion(report, colours);
}

std::string check_text(const CheckReport& report, const Colours& colours) {
  std::string text;
  for (const PropertyReport& property : report.properties) {
    text += story(property, colours);
  }
  return text + verdicts_text(report, colours);
}

std::string solve_text(const CheckReport& report, const Colours& colours) {
  return verdict_table(report, colours, true) + conclusion(report, colours);
}

std::string variant_text(const verify::VariantReport& variant, const Colours& colours) {
  const bool is_met = variant.outcome == verify::Outcome::Met;
  const bool is_unmet = variant.outcome == verify::Outcome::Unmet;
  const std::string mark = is_met     ? painted(Verdict::Holds, "ok        ", colours)
                           : is_unmet ? painted(Verdict::Violated, "FAILED    ", colours)
                                      : painted(Verdict::Unknown, "incomplete", colours);
  const std::string indent(12, ' ');
  std::string text = fmt::format("{}  {} {} ({})\n", mark, printable(variant.check.model), variant.name,
                                 effort(variant.check));
  std::string stories;
  for (std::size_t number = 0; number < variant.expectations.size(); ++number) {
    const verify::ExpectationReport& expectation = variant.expectations[number];
    if (expectation.outcome != verify::Outcome::Met) {
      const PropertyReport& property = variant.check.properties[number];
      const bool has_detail = property.verdict == Verdict::Violated && !property.reason.empty();
      text += fmt::format("{}expected {} {}, but {}{}\n", indent, expectation.property,
                          printable(expectation.expected), printable(expectation.found),
                          has_detail ? ": " + printable(property.reason) : "");
      stories += story(property, colours);
    } else if (expectation.expected != "holds") {
      text += fmt::format("{}{} {}, as expected\n", indent, expectation.property,
                          printable(expectation.expected));
    }
  }
  return text + fine_print(variant.check, indent, colours) + (stories.empty() ? "" : "\n" + stories);
}

std::string test_summary(const verify::TestReport& report) {
  const std::size_t incomplete = report.count(verify::Outcome::Incomplete);
  const std::size_t failed = report.count(verify::Outcome::Unmet) + report.rejected.size();
  const bool is_untried = report.verdict() == Verdict::Holds &&
                          std::ranges::all_of(report.variants, has_no_faults, &verify::VariantReport::check);
  return fmt::format("{} passed, {} failed{}{}{}", report.count(verify::Outcome::Met), failed,
                     incomplete == 0 ? "" : fmt::format(", {} incomplete", incomplete),
                     report.skipped.empty() ? "" : fmt::format(", {} skipped", report.skipped.size()),
                     is_untried ? ", with no faults" : "");
}

std::string test_summary_text(const verify::TestReport& report, const Colours& colours) {
  std::string text;
  for (const std::string& path : report.skipped) {
    text += fmt::format("skipped     {} ({})\n", printable(path), why_skipped);
  }
  const Verdict verdict = report.rejected.empty() ? report.verdict() : Verdict::Violated;
  return text + "\n" + painted(verdict, test_summary(report), colours) + "\n";
}

}  // namespace trawl::cli
