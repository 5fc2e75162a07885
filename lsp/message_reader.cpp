#include "lsp/message_reader.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>

#include "model/base/limits.h"

namespace trawl::lsp {
namespace {

/// Room for the largest model, with its escapes.
constexpr std::size_t longest_body = 4 * model::limits::source_bytes;
constexpr std::size_t longest_line = 4096;

/// The header may start in mid-line, after the rest of a body whose stated length was too short.
std::optional<std::size_t> content_length(std::string line) {
  constexpr std::string_view field = "content-length:";
  std::ranges::transform(line, line.begin(), [](unsigned char byte) { return std::tolower(byte); });
  const std::size_t start = line.rfind(field);
  if (start == std::string::npos) {
    return std::nullopt;
  }
  const std::size_t digits = std::min(line.find_first_not_of(' ', start + field.size()), line.size());
  std::size_t length = 0;
  const bool is_number = std::from_chars(&line[digits], line.data() + line.size(), length).ec == std::errc();
  return is_number ? std::optional(length) : std::nullopt;
}

}  // namespace

bool MessageReader::fill() {
  std::array<char, 65536> chunk;
  ssize_t count = 0;
  do {
    count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
  } while (count < 0 && errno == EINTR);
  buffer_.append(chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return count > 0;
}

std::optional<std::string> MessageReader::line() {
  while (buffer_.find('\n') == std::string::npos) {
    buffer_.erase(0, buffer_.size() - std::min(buffer_.size(), longest_line));
    if (!fill()) {
      return std::nullopt;
    }
  }
  const std::size_t end = buffer_.find('\n');
  std::string text = buffer_.substr(0, end);
  buffer_.erase(0, end + 1);
  return text;
}

std::optional<std::size_t> MessageReader::header() {
  std::optional<std::size_t> length;
  while (const std::optional<std::string> text = line()) {
    if (const std::optional<std::size_t> given = content_length(*text)) {
      length = given;
    } else if (length && (text->empty() || *text == "\r")) {
      return length;
    }
  }
  return std::nullopt;
}

std::optional<std::string> MessageReader::next() {
  const std::optional<std::size_t> length = header();
  if (!length) {
    return std::nullopt;
  }
  std::string body;
  for (std::size_t left = *length; left > 0;) {
    if (buffer_.empty() && !fill()) {
      return std::nullopt;
    }
    const std::size_t taken = std::min(left, buffer_.size());
    body.append(buffer_, 0, *length <= longest_body ? taken : 0);
    buffer_.erase(0, taken);
    left -= taken;
  }
  return body;
}

bool MessageReader::has_more() const {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  const bool is_waiting = buffer_.find_first_not_of("\r\n") != std::string::npos;
  return is_waiting || (::poll(&input, 1, 0) > 0 && (input.revents & POLLIN) != 0);
}

}  // namespace trawl::lsp
