// Lays out the parser's tokens again, line by line. Comments are what lies between the tokens.
#include "model/format/format.h"

#include <algorithm>
#include <stdexcept>

#include "model/base/limits.h"
#include "model/format/indenter.h"
#include "model/syntax/tokens.h"

namespace trawl::format {
namespace {

using syntax::Token;
using syntax::TokenRole;

constexpr std::size_t indent_width = 2;
constexpr std::string_view blanks = " \t\f";

struct CodeLine {
  std::size_t level = 0;
  std::string code;
  std::string_view comment;

  [[nodiscard]] bool is_blank() const { return code.empty() && comment.empty(); }
  [[nodiscard]] bool has_trailing_comment() const { return !code.empty() && !comment.empty(); }
  /// Of its indentation and code, in characters.
  [[nodiscard]] std::size_t width() const { return level * indent_width + character_count(code); }
};

/// The text between the token at `position` and the one before it, as the comment, if any, on each line.
std::vector<std::string_view> gap_before(const std::vector<Token>& tokens, std::size_t position) {
  const std::string_view text = tokens[position].span.source->text();
  const std::size_t begin = position == 0 ? 0 : tokens[position - 1].span.end;
  const std::size_t end = position + 1 == tokens.size() ? text.size() : tokens[position].span.begin;
  std::vector<std::string_view> comments;
  for (std::string_view rest = text.substr(begin, end - begin);;) {
    const std::size_t line_end = rest.find_first_of("\r\n");
    std::string_view line = rest.substr(0, line_end);
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    comments.push_back(line.substr(0, line.find_last_not_of(blanks) + 1));
    if (line_end == std::string_view::npos) {
      return comments;
    }
    rest.remove_prefix(line_end + (rest.substr(line_end).starts_with("\r\n") ? 2 : 1));
  }
}

/// `opener` is the innermost bracket that is open between the two, if there is one.
bool has_space(const Token& left, const Token& right, const Token* opener) {
  if (right.text == "," || right.text == ";" || (right.text == ":" && right.role != TokenRole::Otherwise)) {
    return false;
  }
  if (is_opener(left) || is_closer(right)) {
    return opener->text == "{" && opener->role != TokenRole::Operand;
  }
  const auto is_dots = [](const Token& token) { return token.text == "." || token.text == ".."; };
  if (left.role == TokenRole::Prefix || is_dots(left) || is_dots(right)) {
    return false;
  }
  return (right.text != "(" && right.text != "[") || right.role == TokenRole::Operand;
}

std::vector<CodeLine> lines_of(const std::vector<Token>& tokens) {
  Indenter indenter(tokens);
  std::vector<const Token*> open = {nullptr};
  std::vector<CodeLine> lines(1);
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const std::vector<std::string_view> comments = gap_before(tokens, position);
    lines.back().comment = comments.front();
    for (std::size_t next = 1; next < comments.size(); ++next) {
      const bool repeats_blank = lines.back().is_blank() && (lines.size() == 1 || lines.end()[-2].is_blank());
      if (repeats_blank) {
        lines.pop_back();
      }
      lines.push_back({indenter.comment_level(position), "", comments[next]});
    }
    const Token& token = tokens[position];
    if (token.kind == syntax::TokenKind::End) {
      break;
    }
    CodeLine& line = lines.back();
    const bool starts_line = line.code.empty();
    if (starts_line) {
      line.level = indenter.level_of(position);
    } else if (has_space(tokens[position - 1], token, open.back())) {
      line.code += ' ';
    }
    line.code += token.text;
    indenter.pass(position, line.level, starts_line);
    if (is_opener(token)) {
      open.push_back(&token);
    } else if (is_closer(token)) {
      open.pop_back();
    }
  }
  while (!lines.empty() && lines.back().is_blank()) {
    lines.pop_back();
  }
  return lines;
}

/// The column of the comment that ends each line: one that the neighbouring lines of its level share.
std::vector<std::size_t> comment_columns(const std::vector<CodeLine>& lines) {
  std::vector<std::size_t> columns;
  while (columns.size() < lines.size()) {
    const CodeLine& first = lines[columns.size()];
    std::size_t widest = first.width();
    std::size_t end = columns.size() + 1;
    while (first.has_trailing_comment() && end < lines.size() && lines[end].has_trailing_comment() &&
           lines[end].level == first.level) {
      widest = std::max(widest, lines[end++].width());
    }
    columns.resize(end, widest + 1);
  }
  return columns;
}

/// The line ending of the first line, which the whole file then gets.
std::string_view line_ending_of(std::string_view text) {
  const std::size_t first = text.find('\n');
  return first != std::string_view::npos && text.substr(0, first).ends_with('\r') ? "\r\n" : "\n";
}

/// The tokens and comments in order, with a line break wherever there is at least one.
std::string content_of(const std::vector<Token>& tokens) {
  std::string content;
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const std::vector<std::string_view> comments = gap_before(tokens, position);
    for (const std::string_view comment : comments) {
      if (!comment.empty()) {
        content.append(comment).append("\n");
      }
    }
    const bool is_inside = position > 0 && position + 1 < tokens.size();
    content.append(is_inside && comments.size() > 1 ? "\n" : " ").append(tokens[position].text);
  }
  return content;
}

/// The parser reads only the tokens, and whether two are on one line.
void require_same_content(const std::vector<Token>& before, const Source& after) {
  std::vector<Diagnostic> errors;
  const std::vector<Token> tokens =
      syntax::tokenise({&after, 0, static_cast<std::uint32_t>(after.text().size())}, errors);
  if (!errors.empty() || content_of(tokens) != content_of(before)) {
    throw std::logic_error("formatting would have changed more than the white space of " + after.path());
  }
}

}  // namespace

std::string formatted(const std::string& path, const std::string& text) {
  const Source source(path, text, false);
  const std::vector<Token> tokens = syntax::parsed_tokens(source);
  const std::vector<CodeLine> lines = lines_of(tokens);
  const std::vector<std::size_t> columns = comment_columns(lines);
  const std::string_view line_ending = line_ending_of(text);

  const std::size_t byte_order_mark = text.size() - source.text().size();
  std::string result = text.substr(0, byte_order_mark);
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const CodeLine& line = lines[number];
    result.append(line.is_blank() ? 0 : line.level * indent_width, ' ').append(line.code);
    result.append(line.has_trailing_comment() ? columns[number] - line.width() : 0, ' ');
    result.append(line.comment).append(line_ending);
    if (result.size() > model::limits::source_bytes) {
      throw InputError({{}, "cannot format " + path + ": it would be larger than a model may be", ""});
    }
  }
  require_same_content(tokens, Source(path, result, false));
  return result;
}

}  // namespace trawl::format
