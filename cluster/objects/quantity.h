#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trawl::cluster {

constexpr std::int64_t largest_quantity = std::int64_t{1} << 62;

/// A Kubernetes quantity ("250m", "1.5Gi", "1e3") in thousandths, rounded up and capped at
/// `largest_quantity`. None if it is malformed or negative.
std::optional<std::int64_t> parse_quantity(std::string_view text);

/// As people write it: "250m", "2", "512Mi".
std::string quantity_text(std::int64_t amount);

/// The sum of two quantities, capped likewise.
std::int64_t add_quantities(std::int64_t left, std::int64_t right);

}  // namespace trawl::cluster
