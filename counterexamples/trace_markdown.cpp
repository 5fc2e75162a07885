#include "counterexamples/trace_markdown.h"

#include <fmt/format.h>

#include "counterexamples/trace_text.h"
#include "model/source.h"

namespace trawl::counterexamples {

std::string trace_markdown(const Trace& trace) {
  return markdown_block("text", trace_text(trace));
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view special = "\\`*_[]<>|~#&$!";
  std::string escaped;
  for (const char character : model::printable(text)) {
    if (special.find(character) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += character;
  }
  return escaped;
}

std::string markdown_block(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

}  // namespace trawl::counterexamples
