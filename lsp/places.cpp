#include "lsp/places.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/uri.h"

namespace trawl::lsp {
namespace {

constexpr std::string_view file_scheme = "file:";

/// The UTF-16 units of the character that this byte of UTF-8 starts, if it starts one.
std::size_t units_of(unsigned char byte) {
  if ((byte & 0xC0) == 0x80) {
    return 0;
  }
  return byte >= 0xF0 ? 2 : 1;
}

}  // namespace

TextPosition position_of(const Source& source, std::size_t offset) {
  const std::size_t line = source.line_of(offset);
  const std::string_view text = source.line_text(line);
  const auto line_start = static_cast<std::size_t>(text.data() - source.text().data());
  TextPosition position{.line = line - 1};
  for (const unsigned char byte : text.substr(0, offset - line_start)) {
    position.character += units_of(byte);
  }
  return position;
}

TextRange range_of(const Source& source, std::size_t begin, std::size_t end) {
  return {position_of(source, begin), position_of(source, end)};
}

std::size_t offset_of(const Source& source, TextPosition position) {
  const std::size_t size = source.text().size();
  if (position.line >= source.line_of(size)) {
    return size;
  }
  const std::string_view text = source.line_text(position.line + 1);
  std::size_t bytes = 0;
  for (std::size_t units = 0; bytes < text.size(); ++bytes) {
    units += units_of(text[bytes]);
    if (units > position.character) {
      break;
    }
  }
  return static_cast<std::size_t>(text.data() - source.text().data()) + bytes;
}

std::string uri_of(const std::string& path) {
  std::error_code ignored;
  return file_uri(std::filesystem::absolute(path, ignored));
}

std::string path_of(const std::string& uri) {
  if (!uri.starts_with(file_scheme)) {
    return uri;
  }
  std::string_view rest = std::string_view(uri).substr(file_scheme.size());
  if (rest.starts_with("//")) {
    rest.remove_prefix(std::min(rest.find('/', 2), rest.size()));
  }
  std::string path;
  while (!rest.empty()) {
    unsigned char byte = 0;
    const bool is_escape = rest.size() >= 3 && rest[0] == '%' &&
                           std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3;
    path += is_escape ? static_cast<char>(byte) : rest[0];
    rest.remove_prefix(is_escape ? 3 : 1);
  }
  return std::filesystem::path(path).lexically_normal();
}

}  // namespace trawl::lsp
