#include "model/syntax/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace trawl::syntax {
namespace {

constexpr std::array<std::string_view, 10> pairs = {
    "..", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "->"};
constexpr std::string_view singles = "(){}[],;:.?!=<>+-*/%";

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

bool is_word_character(char character) {
  return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

std::string hint_for(std::string_view character) {
  if (character == "#") {
    return "a comment starts with //";
  }
  if (character == "'" || character == "`" || character == "\u201C" || character == "\u201D") {
    return "text goes between plain double quotes";
  }
  if (character == "&" || character == "|") {
    return fmt::format("did you mean '{0}{0}'?", character);
  }
  return character.size() > 1 ? "outside strings and comments, only ASCII is allowed" : "";
}

class Lexer {
 public:
  Lexer(Span span, std::vector<Diagnostic>& errors)
      : source_(span.source),
        text_(std::string_view(span.source->text()).substr(0, span.end)),
        position_(span.begin),
        errors_(errors) {}

  std::vector<Token> run() {
    if (check_encoding()) {
      while (position_ < text_.size() && errors_.size() <= most_reported_errors) {
        scan();
      }
    }
    const std::uint32_t end = tokens_.empty() ? position_ : tokens_.back().span.end;
    tokens_.push_back({TokenKind::End, "", {source_, end, end}});
    return std::move(tokens_);
  }

 private:
  bool check_encoding() {
    for (std::uint32_t at = position_; at < text_.size();) {
      const auto length = static_cast<std::uint32_t>(character_length(text_.substr(at)));
      if (length == 0 || text_[at] == '\0') {
        const bool is_utf16 = text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF");
        errors_.push_back({{source_, at, at + 1},
                           is_utf16 ? "the file is UTF-16, not UTF-8" : "the file is not UTF-8 text",
                           "save it as UTF-8"});
        return false;
      }
      at += length;
    }
    return true;
  }

  void scan() {
    const std::string_view rest = text_.substr(position_);
    const char first = rest.front();
    if (first == ' ' || first == '\t' || first == '\r' || first == '\n' || first == '\f') {
      ++position_;
    } else if (rest.starts_with("//")) {
      position_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (is_word_character(first)) {
      const auto length = std::ranges::find_if_not(rest, is_word_character) - rest.begin();
      take(is_digit(first) ? TokenKind::Number : TokenKind::Word, length);
    } else if (first == '"') {
      scan_string(rest);
    } else if (rest.starts_with("/*")) {
      const std::size_t close = rest.find("*/");
      reject(close == std::string_view::npos ? 2 : close + 2, "there are no block comments", "use //");
    } else if (std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end()) {
      take(TokenKind::Symbol, 2);
    } else if (singles.find(first) != std::string_view::npos) {
      take(TokenKind::Symbol, 1);
    } else {
      const std::string_view character = rest.substr(0, character_length(rest));
      reject(character.size(), fmt::format("unexpected character '{}'", character), hint_for(character));
    }
  }

  void scan_string(std::string_view rest) {
    std::size_t at = 1;
    for (; at < rest.size() && rest[at] != '\n' && rest[at] != '\r'; ++at) {
      if (rest[at] == '"') {
        take(TokenKind::String, at + 1);
        return;
      }
      if (rest[at] == '\\' && at + 1 < rest.size()) {
        ++at;
      }
    }
    reject(at, "this string does not end on its line", "close it with \"");
  }

  Span advance(std::size_t length) {
    const std::uint32_t begin = position_;
    position_ += static_cast<std::uint32_t>(length);
    return {source_, begin, position_};
  }

  void take(TokenKind kind, std::size_t length) {
    const std::string_view text = text_.substr(position_, length);
    tokens_.push_back({kind, text, advance(length)});
  }

  void reject(std::size_t length, std::string message, std::string hint) {
    errors_.push_back({advance(length), std::move(message), std::move(hint)});
  }

  const Source* source_;
  std::string_view text_;
  std::uint32_t position_;
  std::vector<Diagnostic>& errors_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenise(Span span, std::vector<Diagnostic>& errors) {
  return Lexer(span, errors).run();
}

}  // namespace trawl::syntax
