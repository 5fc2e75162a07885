#include "counterexamples/export/dot.h"

#include <fmt/format.h>

#include <algorithm>

#include "counterexamples/narrate/phrases.h"
#include "counterexamples/story/story.h"
#include "support/text.h"

namespace trawl::counterexamples {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view in_loop = R"(, color="#6f42c1", penwidth=2)";

}  // namespace

std::string trace_dot(const Trace& trace, const TraceSubject& subject) {
  const Story story = story_of(trace);
  const std::vector<StoryLine>& lines = story.outline;
  std::string body =
      fmt::format("  s0 [label={}{}];\n", dot_label({"At the start", story.start}), dot_initial);
  const auto loop_start = std::ranges::count(lines, false, &StoryLine::is_in_loop);
  std::size_t state = 0;
  for (const StoryLine& line : lines) {
    const std::size_t from = state;
    const bool closes_loop = line.is_in_loop && &line == &lines.back();
    if (!closes_loop) {
      body += fmt::format("  s{} [label={}];\n", ++state,
                          dot_label({fmt::format("After step {}", line.last_step)}));
    }
    Lines edge = line.clauses;
    edge.insert(edge.begin(), fmt::format("{}. {}", line.number(), line.actor.empty() ? "time" : line.actor));
    body +=
        fmt::format("  s{} -> s{} [label={}{}{}];\n", from,
                    closes_loop ? static_cast<std::size_t>(loop_start) : state, dot_label(edge),
                    line.is_in_loop ? in_loop : "", line.weight == StoryLine::Weight::Fault ? dot_fault : "");
  }
  Lines failure = story.ending;
  failure.insert(failure.begin(), trace.failure.summary);
  body += fmt::format("  failure [shape=note, label={}{}];\n", dot_label(failure), dot_broken);
  body += fmt::format("  s{} -> failure [style=dotted, arrowhead=none];\n", state);
  return dot_graph({title_of(subject), subject.description, origin_of(subject), story.cause}, body);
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
