#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace trawl {
namespace {

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// The bytes in the first `characters` characters of well-formed text.
std::size_t bytes_in(std::string_view text, std::size_t characters) {
  std::size_t bytes = 0;
  for (; characters > 0 && bytes < text.size(); --characters) {
    bytes += character_length(text.substr(bytes));
  }
  return bytes;
}

}  // namespace

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return 1;
  }
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) {
    return 0;
  }
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) {
      return 0;
    }
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> least_code = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    if (length == 2 && lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[1]));
    } else if (lead == '\n') {
      result += "\\n";
    } else if (lead == '\t') {
      result += ' ';
    } else if (length == 0 || lead < 0x20 || lead == 0x7F) {
      result += fmt::format("\\x{:02x}", lead);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  const std::string whole = printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = whole; !rest.empty();) {
    const std::size_t fitting = bytes_in(rest, width);
    const std::size_t space = fitting == rest.size() ? std::string_view::npos : rest.rfind(' ', fitting);
    const bool breaks_at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(rest.substr(0, breaks_at_space ? space : fitting));
    rest.remove_prefix(breaks_at_space ? space + 1 : fitting);
  }
  return lines;
}

}  // namespace trawl
