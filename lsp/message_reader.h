#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace trawl::lsp {

/// The messages that arrive on standard input, each after a header that gives its length.
class MessageReader {
 public:
  /// The next body, or nothing at the end. What is no header is skipped, and a body past the limit is empty.
  std::optional<std::string> next();
  /// Whether more has arrived, so that work which it may outdate can wait.
  [[nodiscard]] bool has_more() const;

 private:
  /// Returns false at the end.
  bool fill();
  std::optional<std::string> line();
  std::optional<std::size_t> header();

  std::string buffer_;
};

}  // namespace trawl::lsp
