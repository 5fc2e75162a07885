#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/diagnostic.h"
#include "model/source.h"

namespace trawl::syntax {

/// Keywords are words: only the parser can tell them from names.
enum class TokenKind : std::uint8_t { Word, Number, String, Symbol, End };

struct Token {
  TokenKind kind = TokenKind::End;
  /// As written; a string keeps its quotes and escapes.
  std::string_view text;
  model::Span span;
};

/// The tokens of `span`, and then End. What cannot be a token is reported in `errors` and left out.
std::vector<Token> tokenise(model::Span span, std::vector<model::Diagnostic>& errors);

}  // namespace trawl::syntax
