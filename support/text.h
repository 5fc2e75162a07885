// UTF-8 text, as it is measured and shown to people.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trawl {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::size_t character_count(std::string_view text);
/// The bytes of the UTF-8 character that starts `text`, or 0 if it is malformed.
std::size_t character_length(std::string_view text);
/// `text` with control characters spelled out, so that it cannot steer a terminal.
std::string printable(std::string_view text);
/// `text` made printable and broken, at spaces where it can be, into lines of at most `width` characters.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

}  // namespace trawl
