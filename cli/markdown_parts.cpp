#include "cli/markdown_parts.h"

#include <fmt/format.h>

#include "counterexamples/export/markdown.h"
#include "support/quantities.h"

namespace trawl::cli {

using counterexamples::markdown_text;

void Appendix::add(const std::string& title, const counterexamples::Trace& trace) {
  sections_.push_back(
      fmt::format("**{}**\n\n<details><summary>The trace, of {}</summary>\n\n{}\n</details>\n\n",
                  markdown_text(title), counted(trace.steps.size(), "step"), trace_markdown(trace)));
}

std::string Appendix::after(std::string text) const {
  // GitHub refuses a comment of more than 65,536 characters.
  constexpr std::size_t most_bytes_with_traces = 60'000;
  std::size_t left_out = 0;
  text += sections_.empty() ? "" : "### Traces\n\n";
  for (const std::string& section : sections_) {
    const bool fits = text.size() + section.size() <= most_bytes_with_traces;
    text += fits ? section : "";
    left_out += fits ? 0 : 1;
  }
  if (left_out != 0) {
    text += fmt::format("{} did not fit in a comment; `--trace` writes any.\n", counted(left_out, "trace"));
  }
  return text;
}

std::string row(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::string table_head(const std::vector<std::string>& cells) {
  return row(cells) + row(std::vector<std::string>(cells.size(), "---"));
}

std::string cell(const std::string& text, bool is_alarming) {
  return is_alarming ? "**" + markdown_text(text) + "**" : markdown_text(text);
}

}  // namespace trawl::cli
