// Sizes, durations and counts as people type and read them. A parser gives nothing for text that is not one.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trawl {

/// "4G", "512Mi", "1.5GB" or plain bytes; every prefix is a power of 1024.
std::optional<std::uint64_t> parse_bytes(std::string_view text);
/// "30s", "500ms", "1h30m" or plain seconds.
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text);
/// "1000000", "500k" or "10M".
std::optional<std::uint64_t> parse_count(std::string_view text);

/// "1,204".
std::string with_commas(std::uint64_t number);
/// "1 state", "1,204 states".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace trawl
