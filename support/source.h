// Input files, and the places in them that messages point to. A source never changes, so threads share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace trawl {

/// The text of an input file and the name that messages call it by.
class Source {
 public:
  /// Drops a byte order mark.
  Source(std::string path, std::string text, bool is_library);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// Whether it is built into the binary.
  [[nodiscard]] bool is_library() const { return is_library_; }
  /// Lines count from 1.
  [[nodiscard]] std::size_t line_of(std::size_t offset) const;
  /// Without the line break.
  [[nodiscard]] std::string_view line_text(std::size_t line) const;

 private:
  std::string path_;
  std::string text_;
  bool is_library_;
  std::vector<std::size_t> line_starts_;
};

using SourcePtr = std::shared_ptr<const Source>;

SourcePtr make_source(std::string path, std::string text);

/// A stretch of a source, which must outlive it. A default span is nowhere.
struct Span {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::size_t line() const;
  /// In characters, from 1.
  [[nodiscard]] std::size_t column() const;
  /// The text on one line, without comments.
  [[nodiscard]] std::string excerpt() const;
  /// "file:line".
  [[nodiscard]] std::string place() const;
  [[nodiscard]] Span to(Span last) const { return {source, begin, last.end}; }
  [[nodiscard]] bool in_library() const { return source != nullptr && source->is_library(); }
};

}  // namespace trawl
