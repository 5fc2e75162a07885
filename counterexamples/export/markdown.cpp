#include "counterexamples/export/markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "counterexamples/export/mermaid.h"
#include "counterexamples/narrate/phrases.h"

namespace trawl::counterexamples {
namespace {

/// A longer table is folded away, so that it does not bury the rest of a comment.
constexpr std::size_t most_open_steps = 30;

bool is_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0;
}

/// Whether `character` would be markup between `before` and `next`.
bool needs_backslash(std::string_view before, char character, char next) {
  constexpr std::string_view always = "\\`*[]<>|~#&$";
  const bool starts_line = before.find_first_not_of("0123456789 ") == std::string_view::npos;
  switch (character) {
    case '_':
      return before.empty() || !is_word(before.back()) || !is_word(next);
    case '.':
      return starts_line || before.ends_with("www");
    case ')':
    case '-':
    case '+':
    case '=':
      return starts_line;
    default:
      return always.find(character) != std::string_view::npos;
  }
}

/// GitHub finds links, mentions, issue numbers and emoji after it has removed backslashes.
bool starts_reference(char character, char next) {
  return (character == '@' || character == '#' || character == ':') && next != ' ';
}

std::string step_row(std::size_t number, const Step& step, const DiagramRow& row) {
  std::vector<std::string> events;
  for (const std::string& fault : step.faults) {
    events.push_back(fmt::format("**fault: {}**", markdown_text(fault)));
  }
  for (const StaleRead& read : row.stale_reads) {
    events.push_back(fmt::format("**{}**", markdown_text(read.text())));
  }
  std::ranges::transform(step.notes, std::back_inserter(events), markdown_text);
  std::vector<std::string> changes;
  for (const Change& change : step.changes) {
    changes.push_back(markdown_code(change_text(change)));
  }
  const std::string who =
      step.units != 0 ? heading_of(step)
                      : fmt::format("{}{}<br>{}", markdown_code(step.instance),
                                    step.resumes ? " goes on" : "", markdown_code(place_text(step.place)));
  return fmt::format("| {} | {} | {} | {} |\n", number, who, fmt::join(events, "<br>"),
                     fmt::join(changes, "<br>"));
}

std::string step_table(const Trace& trace, const SequenceDiagram& diagram) {
  std::vector<std::string> notes;
  std::ranges::transform(trace.initial_notes, std::back_inserter(notes), markdown_text);
  std::vector<std::string> cells;
  for (const NamedValue& cell : trace.initial) {
    cells.push_back(markdown_code(fmt::format("{} = {}", cell.name, cell.value)));
  }
  std::string table = "| Step | Who | What happens | State |\n|--:|---|---|---|\n";
  if (!notes.empty() || !cells.empty() || trace.steps.empty()) {
    table +=
        fmt::format("| | At the start | {} | {} |\n", fmt::join(notes, "<br>"), fmt::join(cells, "<br>"));
  }
  for (std::size_t position = 0; position < trace.steps.size(); ++position) {
    if (trace.loop_start == position) {
      table += "| | **From here it repeats for ever** | | |\n";
    }
    table += step_row(position + 1, trace.steps[position], diagram.rows[position]);
  }
  if (goes_round(trace)) {
    table += fmt::format("| | **Back to step {}** | | |\n", trace.loop_start.value_or(0) + 1);
  }
  if (trace.steps.size() <= most_open_steps) {
    return table;
  }
  return fmt::format("<details>\n<summary>All {} steps</summary>\n\n{}\n</details>\n", trace.steps.size(),
                     table);
}

std::string failure_section(const Trace& trace) {
  const TraceFailure& failure = trace.failure;
  std::string text = fmt::format("**{}**", markdown_text(failure.summary));
  if (failure.place.line != 0) {
    text += fmt::format(" ({})", markdown_code(place_text(failure.place)));
  }
  text += "\n\n";
  std::vector<std::string> points = failure_details(trace);
  if (const std::string given = given_text(trace); !given.empty()) {
    points.insert(points.begin(), "With " + given);
  }
  for (const std::string& point : points) {
    text += fmt::format("- {}\n", markdown_text(point));
  }
  return text + (points.empty() ? "" : "\n");
}

}  // namespace

std::string trace_markdown(const Trace& trace) {
  const SequenceDiagram diagram = sequence_diagram_of(trace);
  std::string text = failure_section(trace);
  if (!trace.steps.empty()) {
    text += markdown_block("mermaid", trace_mermaid(trace, diagram)) + "\n";
  }
  return text + step_table(trace, diagram);
}

std::string markdown_text(std::string_view text) {
  std::string plain = printable(text);
  // Spaces at the ends would start a block of code, or keep emphasis from closing.
  plain.erase(plain.find_last_not_of(' ') + 1);
  plain.erase(0, plain.find_first_not_of(' '));
  std::string escaped;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char next = at + 1 < plain.size() ? plain[at + 1] : ' ';
    escaped += needs_backslash(std::string_view(plain).substr(0, at), plain[at], next) ? "\\" : "";
    escaped += plain[at];
    escaped += starts_reference(plain[at], next) ? "<!-- -->" : "";
  }
  return escaped;
}

std::string markdown_code(std::string_view text) {
  if (text.empty() || text.find_first_of("`|\\") != std::string_view::npos) {
    return markdown_text(text);
  }
  return fmt::format("`{}`", printable(text));
}

std::string markdown_block(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

}  // namespace trawl::counterexamples
