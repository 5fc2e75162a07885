// Places as the protocol writes them.
#pragma once

#include <cstddef>
#include <string>

#include "support/source.h"

namespace trawl::lsp {

/// Both count from 0, and characters in UTF-16 units.
struct TextPosition {
  std::size_t line = 0;
  std::size_t character = 0;
};

struct TextRange {
  TextPosition start;
  TextPosition end;
};

struct DocumentRange {
  std::string uri;
  TextRange range;
};

TextPosition position_of(const Source& source, std::size_t offset);
TextRange range_of(const Source& source, std::size_t begin, std::size_t end);
/// A position past the end of its line, or of the text, means that end.
std::size_t offset_of(const Source& source, TextPosition position);

std::string uri_of(const std::string& path);
/// What is not a file, such as a buffer that was never saved, is called by its URI.
std::string path_of(const std::string& uri);

}  // namespace trawl::lsp
