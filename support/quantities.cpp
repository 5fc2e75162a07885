#include "support/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

namespace trawl {
namespace {

using Units = std::map<std::string, double>;

/// The sum of one or more numbers, each with one of the units, in lower case. It must come to at least 1, and
/// fit.
std::optional<std::uint64_t> parse_quantity(std::string_view text, const Units& units) {
  constexpr double largest = 4e18;
  double total = 0;
  while (!text.empty()) {
    double number = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    std::string unit;
    for (; !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
         text.remove_prefix(1)) {
      unit += static_cast<char>(std::tolower(static_cast<unsigned char>(text.front())));
    }
    if (problem != std::errc() || !std::isfinite(number) || number < 0 || !units.contains(unit) ||
        (unit.empty() && !text.empty())) {
      return std::nullopt;
    }
    total += number * units.at(unit);
  }
  return total < 1 || total > largest ? std::nullopt : std::optional(static_cast<std::uint64_t>(total));
}

}  // namespace

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  Units units = {{"", 1}, {"b", 1}};
  double size = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    size *= 1024;
    for (const char* ending : {"", "b", "i", "ib"}) {
      units[prefix + ending] = size;
    }
  }
  return parse_quantity(text, units);
}

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text) {
  const auto nanoseconds =
      parse_quantity(text, {{"", 1e9}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}});
  return nanoseconds ? std::optional(std::chrono::nanoseconds(*nanoseconds)) : std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  const bool is_fraction =
      text.find('.') != std::string_view::npos && std::isdigit(static_cast<unsigned char>(text.back())) != 0;
  return is_fraction ? std::nullopt : parse_quantity(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}});
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace trawl
