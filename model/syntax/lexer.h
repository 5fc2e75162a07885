// From text to tokens, which point into the source.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"
#include "support/source.h"

namespace trawl::syntax {

/// Keywords are words: only the parser can tell them from names.
enum class TokenKind : std::uint8_t { Word, Number, String, Symbol, End };

/// What the parser made of a token, where its layout depends on that.
enum class TokenRole : std::uint8_t {
  Plain,
  /// It starts a declaration, a statement, a field of a struct or an arm of a `match`.
  Item,
  /// A `{` that holds such items.
  Block,
  /// A bracket that starts a value or a type, rather than follows a name.
  Operand,
  /// A unary operator, the `?` of an optional type, or the `]` of an array type.
  Prefix,
  /// The `:` of a conditional.
  Otherwise,
  /// The `:` of a quantifier.
  Body,
};

struct Token {
  TokenKind kind = TokenKind::End;
  /// As written; a string keeps its quotes and escapes.
  std::string_view text;
  Span span;
  TokenRole role = TokenRole::Plain;
};

/// The tokens of `span`, and then End. What cannot be a token is reported in `errors` and left out.
std::vector<Token> tokenise(Span span, std::vector<Diagnostic>& errors);

}  // namespace trawl::syntax
