#include "support/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.h"

namespace trawl {

Source::Source(std::string path, std::string text, bool is_library)
    : path_(std::move(path)), text_(std::move(text)), is_library_(is_library) {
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

std::size_t Span::line() const {
  return source == nullptr ? 0 : source->line_of(begin);
}

std::size_t Span::column() const {
  if (source == nullptr) {
    return 0;
  }
  const char* line_start = source->line_text(line()).data();
  return 1 + character_count({line_start, source->text().data() + begin});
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

}  // namespace trawl
