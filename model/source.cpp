#include "model/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "model/diagnostic.h"
#include "model/limits.h"
#include "model/read_text.h"
#include "support/files.h"

namespace trawl::model {
namespace {

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

}  // namespace

Source::Source(std::string path, std::string text, bool is_library)
    : path_(std::move(path)), text_(std::move(text)), is_library_(is_library) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) {
    text_.erase(0, byte_order_mark.size());
  }
  line_starts_.push_back(0);
  for (std::size_t offset = 0; offset < text_.size(); ++offset) {
    const bool lone_return = text_[offset] == '\r' && text_[offset + 1] != '\n';
    if (text_[offset] == '\n' || lone_return) {
      line_starts_.push_back(offset + 1);
    }
  }
}

std::size_t Source::line_of(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

std::string_view Source::line_text(std::size_t line) const {
  const std::string_view rest = std::string_view(text_).substr(line_starts_[line - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

SourcePtr make_source(std::string path, std::string text) {
  return std::make_shared<const Source>(std::move(path), std::move(text), false);
}

SourcePtr read_source(const std::string& path) {
  return make_source(path, read_file(path, largest_model));
}

std::size_t Span::line() const {
  return source == nullptr ? 0 : source->line_of(begin);
}

std::size_t Span::column() const {
  if (source == nullptr) {
    return 0;
  }
  const char* line_start = source->line_text(line()).data();
  return 1 + static_cast<std::size_t>(std::count_if(line_start, source->text().data() + begin,
                                                    [](char byte) { return !continues_character(byte); }));
}

std::string Span::excerpt() const {
  if (source == nullptr) {
    return "";
  }
  const std::string_view text = std::string_view(source->text()).substr(begin, end - begin);
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size()) - 1;
    } else if (std::string_view(" \t\r\n").find(text[at]) == std::string_view::npos) {
      result += text[at];
    } else if (!result.ends_with(' ')) {
      result += ' ';
    }
  }
  return result;
}

std::string Span::place() const {
  return source == nullptr ? "" : fmt::format("{}:{}", source->path(), line());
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

}  // namespace trawl::model
