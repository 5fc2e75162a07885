// The framing of the protocol's messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace trawl::lsp {

/// The messages that arrive on standard input, each after a header that gives its length.
class MessageReader {
 public:
  /// The next message's body, or nothing at the end of the input. Lines that are not headers are skipped, and
  /// a body that is too long is given as empty.
  std::optional<std::string> next();
  /// Whether another message is waiting. It may change a document, so analysis can wait for it.
  [[nodiscard]] bool has_more() const;

 private:
  /// Returns false at the end.
  bool fill();
  std::optional<std::string> line();
  std::optional<std::size_t> header();

  std::string buffer_;
};

}  // namespace trawl::lsp
