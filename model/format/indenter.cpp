#include "model/format/indenter.h"

namespace trawl::format {

using syntax::Token;
using syntax::TokenRole;

bool is_opener(const Token& token) {
  return token.text == "(" || token.text == "[" || token.text == "{";
}

bool is_closer(const Token& token) {
  return token.text == ")" || token.text == "]" || token.text == "}";
}

Indenter::Indenter(const std::vector<Token>& tokens)
    : tokens_(tokens), is_in_heading_(tokens.size()), frames_{{.is_block = true}} {
  // Backwards, with an entry for each level of brackets.
  std::vector<bool> block_follows = {false};
  for (std::size_t position = tokens.size(); position-- > 0;) {
    const Token& token = tokens[position];
    if (is_closer(token)) {
      block_follows.push_back(false);
    } else if (is_opener(token)) {
      block_follows.pop_back();
    }
    is_in_heading_[position] = block_follows.back();
    if (token.role == TokenRole::Block || token.role == TokenRole::Item) {
      block_follows.back() = token.role == TokenRole::Block;
    }
  }
}

bool Indenter::starts_element(std::size_t position) const {
  if (frames_.back().is_block) {
    return tokens_[position].role == TokenRole::Item;
  }
  const Token& before = tokens_[position - 1];
  return is_opener(before) || before.text == "," || before.role == TokenRole::Body;
}

std::size_t Indenter::level_of(std::size_t position) const {
  const Frame& frame = frames_.back();
  const Token& token = tokens_[position];
  if (is_closer(token)) {
    return frame.outer;
  }
  if (starts_element(position) || token.kind == syntax::TokenKind::End || token.text == ";") {
    return frame.inner;
  }
  const Token& before = tokens_[position - 1];
  const bool is_branch = before.text == "}" && (token.text == "else" || token.text == "or");
  const bool is_brace = token.text == "{" && token.role != TokenRole::Operand;
  const bool lists_arm = before.text == "," && token.kind == syntax::TokenKind::Word;
  if (frame.is_block && (is_branch || is_brace || lists_arm)) {
    return frame.start;
  }
  // The rest of a heading goes deeper, to stand apart from the body below it.
  return frame.anchor + (is_in_heading_[position] ? 2 : 1);
}

std::size_t Indenter::comment_level(std::size_t position) const {
  return is_closer(tokens_[position]) ? frames_.back().inner : level_of(position);
}

void Indenter::pass(std::size_t position, std::size_t level, bool starts_line) {
  const Token& token = tokens_[position];
  if (is_closer(token)) {
    frames_.pop_back();
    return;
  }
  Frame& frame = frames_.back();
  if (starts_element(position)) {
    frame.start = level;
    frame.anchor = level;
  } else if (starts_line && position > 0) {
    const Token& before = tokens_[position - 1];
    const bool starts_value = before.text == "=" || (before.text == ":" && before.role == TokenRole::Plain);
    frame.anchor = starts_value ? level : frame.anchor;
  }
  if (is_opener(token)) {
    const bool is_block = token.role == TokenRole::Block;
    const std::size_t outer = is_block ? frame.start : level;
    const bool ends_line = token.span.line() != tokens_[position + 1].span.line();
    const bool continues_heading = !is_block && !ends_line && is_in_heading_[position];
    frames_.push_back({is_block, outer, outer + (continues_heading ? 2 : 1), outer, outer});
  }
}

}  // namespace trawl::format
