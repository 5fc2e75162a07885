// The formatter's rules for indentation.
#pragma once

#include <cstddef>
#include <vector>

#include "model/syntax/lexer.h"

namespace trawl::format {

/// Follows the tokens of a file that parses, and says how many levels deep each line starts.
class Indenter {
 public:
  explicit Indenter(const std::vector<syntax::Token>& tokens);

  /// Of a line that starts with the token at `position`, all before which have been passed.
  [[nodiscard]] std::size_t level_of(std::size_t position) const;
  /// Of a comment on a line of its own before that token.
  [[nodiscard]] std::size_t comment_level(std::size_t position) const;
  /// Moves past the token, which stands on a line of this level.
  void pass(std::size_t position, std::size_t level, bool starts_line);

 private:
  /// The file, or an open bracket.
  struct Frame {
    /// Whether it holds items, rather than a list.
    bool is_block = false;
    /// The level of its closing bracket, and that of its items or elements.
    std::size_t outer = 0;
    std::size_t inner = 0;
    /// The level of the line where the item or element in hand started.
    std::size_t start = 0;
    /// The level from which a line that continues that item or element is indented.
    std::size_t anchor = 0;
  };

  [[nodiscard]] bool starts_element(std::size_t position) const;

  const std::vector<syntax::Token>& tokens_;
  /// For each token, whether a block of its own item is still to come.
  std::vector<bool> is_in_heading_;
  std::vector<Frame> frames_;
};

bool is_opener(const syntax::Token& token);
bool is_closer(const syntax::Token& token);

}  // namespace trawl::format
