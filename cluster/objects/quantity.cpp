#include "cluster/objects/quantity.h"

#include <algorithm>
#include <string>

#include "cluster/objects/parsing.h"

namespace trawl::cluster {
namespace {

using Wide = __int128;

/// A factor of 10^tens * 2^twos.
struct Scale {
  int tens = 0;
  int twos = 0;
};

std::optional<Scale> scale_of(std::string_view suffix) {
  if (suffix.empty()) {
    return Scale{};
  }
  if (const std::size_t rank = std::string_view("num_kMGTPE").find(suffix[0]); suffix.size() == 1) {
    const bool is_known = rank != std::string_view::npos && suffix != "_";
    return is_known ? std::optional(Scale{.tens = 3 * (static_cast<int>(rank) - 3)}) : std::nullopt;
  }
  const std::size_t binary_rank = std::string_view("KMGTPE").find(suffix[0]);
  if (binary_rank != std::string_view::npos && suffix.substr(1) == "i") {
    return Scale{.twos = 10 * (static_cast<int>(binary_rank) + 1)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') {
    return std::nullopt;
  }
  suffix.remove_prefix(suffix[1] == '+' ? 2 : 1);
  const auto exponent = parsed<std::int16_t>(suffix);
  return exponent ? std::optional(Scale{.tens = *exponent}) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parse_quantity(std::string_view text) {
  constexpr std::size_t longest = 100;
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::optional<Scale> scale = scale_of(text.substr(number.size()));
  if (!scale || number.empty() || number == "." || number.size() > longest ||
      std::ranges::count(number, '.') > 1) {
    return std::nullopt;
  }
  Wide amount = 0;
  int tens = scale->tens + 3;
  bool is_fraction = false;
  bool has_lost_digits = false;
  for (const char digit : number) {
    if (digit == '.') {
      is_fraction = true;
    } else if (amount < largest_quantity / 10) {
      amount = amount * 10 + (digit - '0');
      tens -= is_fraction ? 1 : 0;
    } else {
      has_lost_digits |= digit != '0';
      tens += is_fraction ? 0 : 1;
    }
  }
  amount = (amount + (has_lost_digits ? 1 : 0)) << scale->twos;
  for (; tens > 0 && amount != 0 && amount < largest_quantity; --tens) {
    amount *= 10;
  }
  for (; tens < 0 && amount > 1; ++tens) {
    amount = (amount + 9) / 10;
  }
  return static_cast<std::int64_t>(std::min<Wide>(amount, largest_quantity));
}

std::string quantity_text(std::int64_t amount) {
  if (amount % 1000 != 0) {
    return std::to_string(amount) + "m";
  }
  amount /= 1000;
  std::string suffix;
  for (const char rank : std::string_view("KMGTP")) {
    if (amount == 0 || amount % 1024 != 0) {
      break;
    }
    amount /= 1024;
    suffix = {rank, 'i'};
  }
  return std::to_string(amount) + suffix;
}

std::int64_t add_quantities(std::int64_t left, std::int64_t right) {
  return left > largest_quantity - right ? largest_quantity : left + right;
}

}  // namespace trawl::cluster
