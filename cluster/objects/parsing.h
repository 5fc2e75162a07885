// Reads the numbers that Kubernetes keeps in names, labels and annotations.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace trawl::cluster {

/// Nothing unless all of `text` is one number that fits.
template <typename Number, typename... Base>
std::optional<Number> parsed(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace trawl::cluster
