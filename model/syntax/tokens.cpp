#include "model/syntax/tokens.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/limits.h"

namespace trawl::syntax {

Tokens::Tokens(std::vector<Token> tokens)
    : tokens_(std::move(tokens)), partners_(tokens_.size(), tokens_.size()) {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index + 1 < tokens_.size(); ++index) {
    const std::string_view text = tokens_[index].text;
    if (text == "fn") {
      function_names_.insert(tokens_[index + 1].text);
    } else if (text == "(" || text == "[" || text == "{") {
      open.push_back(index);
    } else if ((text == ")" || text == "]" || text == "}") && !open.empty()) {
      partners_[open.back()] = index;
      open.pop_back();
    }
  }
}

const Token& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::next() {
  const Token& token = peek();
  position_ += at_end() ? 0 : 1;
  return token;
}

Span Tokens::since(Span first) const {
  return first.to(tokens_[position_ - 1].span);
}

bool Tokens::at_assignment(std::size_t ahead) const {
  return at("=", ahead) || at("+=", ahead) || at("-=", ahead);
}

bool Tokens::at_keyword(std::string_view word) const {
  if (!at(word)) {
    return false;
  }
  const bool is_called = at("(", 1) && function_names_.contains(word);
  return !(at_assignment(1) || at(".", 1) || at("[", 1) || is_called);
}

std::size_t Tokens::past_brackets(std::size_t ahead) const {
  return partners_[std::min(position_ + ahead, tokens_.size() - 1)] + 1 - position_;
}

bool Tokens::accept(std::string_view text) {
  const bool found = at(text);
  position_ += found ? 1 : 0;
  return found;
}

bool Tokens::accept_keyword(std::string_view word) {
  return at_keyword(word) && accept(word);
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) {
    fail_expected(fmt::format("'{}'", text), at("=") && text == "{" ? "to compare, use ==" : "");
  }
}

void Tokens::open_block() {
  expect("{");
  mark_last(TokenRole::Block);
}

Name Tokens::expect_name(std::string_view what) {
  if (!at_word() || is_reserved(peek().text)) {
    fail_expected(what, at_word() ? fmt::format("'{}' is reserved", peek().text) : "");
  }
  const Token& token = next();
  return {std::string(token.text), token.span};
}

Name Tokens::expect_path(std::string_view what) {
  Name path = expect_name(what);
  while (accept(".")) {
    path.text += "." + expect_name(what).text;
  }
  path.span = since(path.span);
  return path;
}

std::string Tokens::expect_string(std::string_view what) {
  if (peek().kind != TokenKind::String) {
    fail_expected(what);
  }
  const Token& token = next();
  std::string text;
  for (std::size_t offset = 1; offset + 1 < token.text.size(); ++offset) {
    text += token.text[offset] == '\\' ? unescape(token, offset++) : token.text[offset];
  }
  return text;
}

bool Tokens::list_continues(std::string_view closer, bool is_first) {
  if (!is_first && !at(closer) && !accept(",")) {
    fail_expected(fmt::format("',' or '{}'", closer));
  }
  return !accept(closer);
}

void Tokens::fail_expected(std::string_view what, std::string hint) const {
  constexpr std::size_t longest_quote = 40;
  const std::string found =
      at_end() ? "the end of the text" : fmt::format("'{}'", peek().text.substr(0, longest_quote));
  throw SyntaxError{{peek().span, fmt::format("expected {}, found {}", what, found), std::move(hint)}};
}

Tokens::Nested::Nested(Tokens& tokens) : tokens_(tokens) {
  if (tokens_.depth_ >= model::limits::nesting) {
    fail_too_deep(tokens_.peek().span);
  }
  ++tokens_.depth_;
}

bool is_reserved(std::string_view word) {
  return word == "true" || word == "false" || word == "none" || word == "if" || word == "else" ||
         word == "return";
}

void fail_too_deep(Span span) {
  throw SyntaxError{{span, fmt::format("this is nested more than {} levels deep", model::limits::nesting),
                     "move a part of it into a function"}};
}

char unescape(const Token& token, std::size_t offset) {
  const char escaped = token.text[offset + 1];
  switch (escaped) {
    case 'n':
      return '\n';
    case 'r':
      return '\r';
    case 't':
      return '\t';
    case '"':
    case '\\':
    case '{':
    case '}':
      return escaped;
    default:
      const auto begin = static_cast<std::uint32_t>(token.span.begin + offset);
      throw SyntaxError{{{token.span.source, begin, begin + 1},
                         "unknown escape",
                         R"(the escapes are \" \\ \{ \} \n \r and \t)"}};
  }
}

}  // namespace trawl::syntax
