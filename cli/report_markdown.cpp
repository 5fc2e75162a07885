#include "cli/report_markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/markdown_parts.h"
#include "cli/report_text.h"
#include "cli/review_words.h"
#include "counterexamples/export/markdown.h"
#include "support/quantities.h"

namespace trawl::cli {
namespace {

using counterexamples::markdown_text;
using verify::Change;
using verify::CheckReport;
using verify::Outcome;
using verify::PropertyReport;

void add_trace(Appendix& appendix, const std::string& owner, const PropertyReport& property) {
  if (property.trace) {
    appendix.add((owner.empty() ? "" : "In " + owner + ", ") + violation_title(property), *property.trace);
  }
}

std::string caveat_list(const std::vector<Caveat>& caveats) {
  std::string text;
  for (const Caveat& caveat : caveats) {
    text += fmt::format("- {:c}{}: {}\n", std::toupper(caveat.label.front()), caveat.label.substr(1),
                        markdown_text(caveat.text));
  }
  return text;
}

std::string fine_print_list(const CheckReport& report) {
  std::string text =
      fmt::format("- {}\n", markdown_text(bounds_text(report))) + caveat_list(caveats_of(report));
  for (const std::string& reason : report.incomplete_because) {
    text += fmt::format("- Not everything was decided: {}.\n", markdown_text(reason));
  }
  return text + fmt::format("- {} explored.\n\n", counted(report.states, "state"));
}

std::string review_table(const verify::ReviewReport& report) {
  std::vector<std::string> head = {"Property"};
  std::vector<std::string> names;
  for (const verify::Design& design : report.designs) {
    head.push_back(markdown_text(design.variant.name) + (head.size() == 1 ? " (baseline)" : ""));
    for (const PropertyReport& property : design.variant.check.properties) {
      if (std::ranges::find(names, property.name) == names.end()) {
        names.push_back(property.name);
      }
    }
  }
  std::string text = table_head(head);
  for (const std::string& name : names) {
    const PropertyReport* before = report.designs.front().variant.check.find(name);
    std::vector<std::string> cells = {markdown_text(name),
                                      before == nullptr ? "" : cell(standing_text(*before), false)};
    for (const verify::Design& design : std::span(report.designs).subspan(1)) {
      const auto change = std::ranges::find(design.changes, name, &verify::PropertyChange::property);
      cells.push_back(change == design.changes.end()
                          ? ""
                          : cell(change_text(design, *change),
                                 change->change != Change::StillHolds && change->change != Change::Holds));
    }
    text += row(cells);
  }
  return text + "\n";
}

std::string design_section(const verify::Design& design, bool is_baseline) {
  const verify::VariantReport& variant = design.variant;
  std::string text = fmt::format("### {}: {}\n\n", markdown_text(variant.name),
                                 is_baseline ? "baseline" : design_summary(design));
  if (!variant.description.empty()) {
    text += fmt::format("> {}\n\n", markdown_text(variant.description));
  }
  for (const verify::ExpectationReport& expectation : variant.expectations) {
    if (expectation.outcome == Outcome::Unmet) {
      text += fmt::format("- {}\n", cell(fmt::format("Expected {} {}, but {}", expectation.property,
                                                     expectation.expected, expectation.found),
                                         true));
    }
  }
  for (const verify::OldTrace& old : design.old_traces) {
    if (!is_baseline) {
      text += fmt::format("- Old trace of {}: {}\n", markdown_text(old.property),
                          markdown_text(old_trace_text(old)));
    }
  }
  return text + fine_print_list(variant.check);
}

}  // namespace

std::string check_markdown(const CheckReport& report) {
  std::string text = fmt::format("## {}: {}\n\n", markdown_text(suites_of(report).suites.front().name),
                                 run_verdict_text(report));
  text += table_head({"Property", "Verdict", "Description"});
  Appendix appendix;
  for (const PropertyReport& property : report.properties) {
    text += row({markdown_text(property.name),
                 cell(standing_text(property), property.verdict == verify::Verdict::Violated),
                 markdown_text(property.description)});
    add_trace(appendix, "", property);
  }
  return appendix.after(text + "\n" + fine_print_list(report));
}

std::string test_markdown(const verify::TestReport& report) {
  std::string text =
      fmt::format("## Trawl: {}\n\n", test_summary(report)) + table_head({"Model", "Result", "Within"});
  std::string details;
  Appendix appendix;
  for (const Suite& suite : suites_of(report).suites) {
    const bool is_met = suite.outcome == Outcome::Met;
    const char* result = is_met ? "ok" : suite.outcome == Outcome::Unmet ? "failed" : "incomplete";
    text += row({markdown_text(suite.name), cell(result, !is_met), markdown_text(bounds_text(*suite.check))});
    if (is_met && caveats_of(*suite.check).empty()) {
      continue;
    }
    details += fmt::format("### {}\n\n", markdown_text(suite.name));
    for (const Case& entry : suite.cases) {
      if (entry.outcome != Outcome::Met) {
        details += fmt::format("- {}\n", cell(entry.message, true));
        add_trace(appendix, suite.name, *entry.property);
      }
    }
    details += fine_print_list(*suite.check);
  }
  for (const std::string& path : report.skipped) {
    text += row({markdown_text(path), "skipped", why_skipped});
  }
  for (const verify::RejectedModel& model : report.rejected) {
    text += row({markdown_text(model.path), cell("bad input", true), ""});
    details += fmt::format("### {}\n\n{}\n", markdown_text(model.path),
                           counterexamples::markdown_block("text", model.errors));
  }
  return appendix.after(text + "\n" + details);
}

std::string replay_markdown(const verify::ReplayReport& report) {
  std::string text = fmt::format("## The trace of {} on {}\n\n{}\n\n", markdown_text(report.property.name),
                                 markdown_text(report.model + (report.variant ? " " + *report.variant : "")),
                                 cell(report.summary(), true));
  for (const std::string& notice : report.notices) {
    text += fmt::format("Notice: {}.\n\n", markdown_text(notice));
  }
  if (const std::string caveats = caveat_list(caveats_of(report.omissions)); !caveats.empty()) {
    text += caveats + "\n";
  }
  return text + (report.property.trace ? trace_markdown(*report.property.trace) : "");
}

std::string review_markdown(const verify::ReviewReport& report) {
  const verify::VariantReport& baseline = report.designs.front().variant;
  std::string text =
      fmt::format("## Review of {}\n\n{}\n\n{}", markdown_text(report.designs.back().variant.check.model),
                  markdown_text(review_conclusion(report)), review_table(report));
  Appendix appendix;
  for (const verify::Design& design : std::span(report.designs).subspan(1)) {
    text += design_section(design, false);
    for (const PropertyReport& property : design.variant.check.properties) {
      add_trace(appendix, design.variant.name, property);
    }
  }
  for (const PropertyReport& property : baseline.check.properties) {
    add_trace(appendix, baseline.name, property);
  }
  return appendix.after(text + design_section(report.designs.front(), true));
}

}  // namespace trawl::cli
