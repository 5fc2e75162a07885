#include "counterexamples/export/markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "counterexamples/export/mermaid.h"
#include "counterexamples/narrate/phrases.h"
#include "support/text.h"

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

std::string step_row(const StoryLine& line) {
  std::vector<std::string> clauses;
  std::ranges::transform(line.clauses, std::back_inserter(clauses), markdown_text);
  std::vector<std::string> places;
  for (const SourceLine& place : line.places) {
    places.push_back(markdown_code(place_text(place)));
  }
  return fmt::format("| {0} | {1} | {2}{3}{2} | {4} |\n", line.number(), markdown_code(line.actor),
                     line.weight > StoryLine::Weight::Plain ? "**" : "", fmt::join(clauses, "<br>"),
                     fmt::join(places, "<br>"));
}

std::string step_table(const Story& story, const std::vector<StoryLine>& lines) {
  std::string table = "| Step | Who | What happens | Where |\n|--:|---|---|---|\n";
  if (!story.start.empty() || lines.empty()) {
    table += fmt::format("| | At the start | {} | |\n", markdown_text(story.start));
  }
  bool is_in_loop = false;
  for (const StoryLine& line : lines) {
    if (line.is_in_loop && !std::exchange(is_in_loop, true)) {
      table += "| | **From here it repeats for ever** | | |\n";
    }
    table += step_row(line);
  }
  return table;
}

std::string step_tables(const Story& story) {
  const bool is_short = story.outline.size() <= most_open_steps;
  std::string open = is_short ? step_table(story, story.outline) : "";
  if (is_short && story.outline.size() == story.steps.size()) {
    return open;
  }
  return fmt::format("{}{}<details>\n<summary>All {} steps</summary>\n\n{}\n</details>\n", open,
                     is_short ? "\n" : "", story.steps.size(), step_table(story, story.steps));
}

std::string failure_section(const TraceFailure& failure, const Story& story) {
  std::string text = story.cause.empty() ? "" : markdown_text(story.cause) + "\n\n";
  text += fmt::format("**{}**", markdown_text(failure.summary));
  if (failure.place.line != 0) {
    text += fmt::format(" ({})", markdown_code(place_text(failure.place)));
  }
  text += "\n\n";
  for (const std::string& point : story.ending) {
    text += fmt::format("- {}\n", markdown_text(point));
  }
  return text + (story.ending.empty() ? "" : "\n");
}

}  // namespace

std::string trace_markdown(const Trace& trace) {
  const RunFacts facts = facts_of(trace);
  const Story story = story_of(trace, facts);
  std::string text = failure_section(trace.failure, story);
  if (!trace.steps.empty()) {
    text += markdown_block("mermaid", trace_mermaid(trace, facts, story)) + "\n";
  }
  return text + step_tables(story);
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
