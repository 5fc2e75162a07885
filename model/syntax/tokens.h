// The parser's view of the tokens, with the lookahead that tells keywords from names.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/syntax/ast.h"
#include "model/syntax/lexer.h"

namespace trawl::syntax {

struct SyntaxError {
  Diagnostic diagnostic;
};

/// A cursor over tokens. Its `expect` methods throw SyntaxError.
class Tokens {
 public:
  explicit Tokens(std::vector<Token> tokens);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  [[nodiscard]] bool at_end() const { return peek().kind == TokenKind::End; }
  [[nodiscard]] std::size_t position() const { return position_; }
  void rewind(std::size_t position) { position_ = position; }
  /// Gives the next token its role.
  void mark(TokenRole role) { tokens_[position_].role = role; }
  /// Gives the last token taken its role.
  void mark_last(TokenRole role) { tokens_[position_ - 1].role = role; }
  [[nodiscard]] const std::vector<Token>& all() const { return tokens_; }
  /// From `first` to the last token taken.
  [[nodiscard]] Span since(Span first) const;

  /// Whether a token is this symbol or word.
  [[nodiscard]] bool at(std::string_view text, std::size_t ahead = 0) const {
    return peek(ahead).text == text;
  }
  [[nodiscard]] bool at_word(std::size_t ahead = 0) const { return peek(ahead).kind == TokenKind::Word; }
  [[nodiscard]] bool at_assignment(std::size_t ahead = 0) const;
  /// Whether the next token is `word` and does not start an assignment or a call as a name. This is what lets
  /// models use nearly any keyword as a name.
  [[nodiscard]] bool at_keyword(std::string_view word) const;
  /// How far ahead the token after the bracket that closes the one `ahead` is.
  [[nodiscard]] std::size_t past_brackets(std::size_t ahead) const;

  bool accept(std::string_view text);
  bool accept_keyword(std::string_view word);
  void expect(std::string_view text);
  /// Takes the `{` of a block.
  void open_block();
  /// `what` completes "expected …".
  Name expect_name(std::string_view what);
  /// A name that may have dots.
  Name expect_path(std::string_view what);
  /// With its escapes worked out.
  std::string expect_string(std::string_view what);
  /// Whether a list that `closer` ends has another item. Takes the comma before it, or the closer.
  bool list_continues(std::string_view closer, bool is_first);
  [[noreturn]] void fail_expected(std::string_view what, std::string hint = "") const;

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Tokens& tokens);
    ~Nested() { --tokens_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Tokens& tokens_;
  };

 private:
  std::vector<Token> tokens_;
  /// For each opening bracket, the position of its partner.
  std::vector<std::size_t> partners_;
  std::set<std::string_view> function_names_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
};

/// The tokens of a whole file with their roles, and then End. Throws InputError if it does not parse.
std::vector<Token> parsed_tokens(const Source& source);

bool is_reserved(std::string_view word);
[[noreturn]] void fail_too_deep(Span span);
/// What the backslash at `offset` of `token`, and the character after it, stand for.
char unescape(const Token& token, std::size_t offset);

}  // namespace trawl::syntax
