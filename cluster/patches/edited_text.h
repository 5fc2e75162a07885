// A text that remembers which of its lines it was given, and so can say how it has changed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trawl::cluster {

/// Lines that take the place of others.
struct Hunk {
  /// The first line that is replaced, from 1; or the one before which they go.
  std::size_t line = 0;
  std::size_t removed = 0;
  std::vector<std::string> added;
};

class EditedText {
 public:
  /// Each line of `text` ends in a line feed.
  explicit EditedText(std::string_view text);

  /// The offsets are into `text()`.
  void replace(std::size_t begin, std::size_t end, std::string_view replacement);
  void replace(const Hunk& hunk);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<Hunk> hunks() const;
  /// For `git apply` on a file with the bytes `saved`, whose line ends may differ from the text's. It has one
  /// line of context, since more could show a secret nearby.
  [[nodiscard]] std::string unified_diff(const std::string& path, std::string_view saved) const;

 private:
  struct Line {
    std::string text;
    /// 0 for a new one.
    std::size_t origin = 0;
  };

  std::vector<std::string> original_;
  std::vector<Line> lines_;
};

}  // namespace trawl::cluster
