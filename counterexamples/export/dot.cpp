#include "counterexamples/export/dot.h"

#include <fmt/format.h>

#include "counterexamples/narrate/phrases.h"
#include "support/text.h"

namespace trawl::counterexamples {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view in_loop = R"(, color="#6f42c1", penwidth=2)";

Lines start_lines(const Trace& trace) {
  Lines lines = {"At the start"};
  lines.insert(lines.end(), trace.initial_notes.begin(), trace.initial_notes.end());
  for (const NamedValue& cell : trace.initial) {
    lines.push_back(fmt::format("{} = {}", cell.name, cell.value));
  }
  return lines;
}

Lines step_lines(std::size_t number, const Step& step) {
  Lines lines = {fmt::format("{}. {}", number, heading_of(step))};
  for (const std::string& fault : step.faults) {
    lines.push_back("fault: " + fault);
  }
  lines.insert(lines.end(), step.notes.begin(), step.notes.end());
  return lines;
}

}  // namespace

std::string trace_dot(const Trace& trace, const TraceSubject& subject) {
  std::string body = fmt::format("  s0 [label={}{}];\n", dot_label(start_lines(trace)), dot_initial);
  const std::size_t loop_start = trace.loop_start.value_or(trace.steps.size());
  std::size_t state = 0;
  for (std::size_t number = 1; number <= trace.steps.size(); ++number) {
    const Step& step = trace.steps[number - 1];
    const bool closes_loop = goes_round(trace) && number == trace.steps.size();
    Lines edge = step_lines(number, step);
    Lines node = {fmt::format("After step {}", number)};
    for (const Change& change : step.changes) {
      (closes_loop ? edge : node).push_back(change_text(change));
    }
    if (!closes_loop) {
      state = number;
      body += fmt::format("  s{} [label={}];\n", number, dot_label(node));
    }
    body += fmt::format("  s{} -> s{} [label={}{}{}];\n", number - 1, closes_loop ? loop_start : number,
                        dot_label(edge), number > loop_start ? in_loop : "",
                        step.faults.empty() ? "" : dot_fault);
  }
  Lines failure = failure_details(trace);
  failure.insert(failure.begin(), trace.failure.summary);
  body += fmt::format("  failure [shape=note, label={}{}];\n", dot_label(failure), dot_broken);
  body += fmt::format("  s{} -> failure [style=dotted, arrowhead=none];\n", state);
  return dot_graph({title_of(subject), subject.description, origin_of(subject), given_text(trace)}, body);
}

std::string dot_label(const Lines& lines) {
  constexpr std::size_t width = 72;
  std::string label = "\"";
  for (const std::string& whole_line : lines) {
    for (const std::string& line : wrap(whole_line, width)) {
      for (const char character : line) {
        if (character == '"' || character == '\\') {
          label += '\\';
        }
        label += character;
        // Graphviz reads HTML's entities even in a plain label.
        label += character == '&' ? "amp;" : "";
      }
      label += "\\l";
    }
  }
  return label + '"';
}

std::string dot_graph(const Lines& title, std::string_view body) {
  return fmt::format(
      "digraph trawl {{\n"
      "  graph [label={}, labelloc=t, labeljust=l, fontname=Helvetica];\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", fontname=Helvetica, "
      "fontsize=11];\n"
      "  edge [fontname=Helvetica, fontsize=11];\n"
      "{}}}\n",
      dot_label(title), body);
}

}  // namespace trawl::counterexamples
