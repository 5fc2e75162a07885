#include "lsp/hover.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/syntax/lexer.h"

namespace trawl::lsp {
namespace {

std::string_view without_indentation(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

bool is_comment(const Source& source, std::size_t line) {
  const bool exists = line >= 1 && line <= source.line_of(source.text().size());
  return exists && without_indentation(source.line_text(line)).starts_with("//");
}

/// One line of a comment as Markdown, in which only its `code` keeps a meaning.
std::string prose(std::string_view comment) {
  comment.remove_prefix(std::min(comment.find_first_not_of("/ \t"), comment.size()));
  std::string text;
  while (!comment.empty()) {
    const std::size_t close = comment.starts_with('`') ? comment.find('`', 1) : std::string_view::npos;
    const bool is_code = close != std::string_view::npos && close > 1 && !text.ends_with('`') &&
                         !comment.substr(close + 1).starts_with('`');
    if (!is_code && std::string_view("\\`*_[]<>#&|~").find(comment.front()) != std::string_view::npos) {
      text += '\\';
    }
    const std::size_t length = is_code ? close + 1 : 1;
    text += comment.substr(0, length);
    comment.remove_prefix(length);
  }
  return text + "\n";
}

std::string comment_from(const Source& source, std::size_t line) {
  std::string text;
  while (is_comment(source, line)) {
    text += prose(source.line_text(line++));
  }
  return text;
}

/// The comment that ends the line, from `start` on.
std::string trailing_comment(Span start, std::string_view line) {
  const std::string& text = start.source->text();
  start.end = static_cast<std::uint32_t>(line.data() + line.size() - text.data());
  std::vector<Diagnostic> none;
  const std::uint32_t code_end = syntax::tokenise(start, none).back().span.end;
  const std::string_view rest =
      without_indentation(std::string_view(text).substr(code_end, start.end - code_end));
  return rest.starts_with("//") ? prose(rest) : "";
}

std::string comment_on(const check::Entity& entity) {
  const Source& source = *entity.start.source;
  std::size_t first = entity.start.line();
  const std::string_view line = without_indentation(source.line_text(first));
  // Otherwise the comment is about whatever does start the line.
  if (line.data() != source.text().data() + entity.start.begin) {
    return "";
  }
  while (is_comment(source, first - 1)) {
    --first;
  }
  std::string comment = comment_from(source, first) + trailing_comment(entity.start, line);
  // The library describes a module at the top of its file.
  return comment.empty() && entity.is_module && source.is_library() ? comment_from(source, 1) : comment;
}

}  // namespace

std::string hover_text(const check::Entity& entity) {
  std::string fence = "```";
  while (entity.signature.find(fence) != std::string::npos) {
    fence += fence;
  }
  const std::string comment = comment_on(entity);
  return fmt::format("{0}trawl\n{1}\n{0}\n{2}{3}", fence, entity.signature, comment.empty() ? "" : "\n",
                     comment);
}

}  // namespace trawl::lsp
