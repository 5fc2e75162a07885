// What is known of a register without running the code.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

#include "model/ir/code.h"

namespace trawl::checker::partial_order {

/// The numbers in lo..hi that leave `residue` when divided by `stride`.
///
/// The stride tells the fields of an array's cells apart. It is kept across sums that might wrap, so it is
/// good only for addresses, whose sums do not.
struct Values {
  std::int64_t lo = std::numeric_limits<std::int64_t>::min();
  std::int64_t hi = std::numeric_limits<std::int64_t>::max();
  std::int64_t stride = 1;
  std::int64_t residue = 0;

  static Values only(std::int64_t value) { return {value, value}; }

  [[nodiscard]] bool is_single() const { return lo == hi; }
  [[nodiscard]] bool is_empty() const { return lo > hi; }
  [[nodiscard]] bool may_be(std::int64_t value) const { return lo <= value && value <= hi; }

  friend auto operator<=>(const Values&, const Values&) = default;
};

constexpr bool is_comparison(ir::Op op) {
  return op >= ir::Op::Equal && op <= ir::Op::LessEqual;
}

Values either(const Values& a, const Values& b);
/// Covers `ir::apply(op, …)` on every pair.
Values combine(ir::Op op, const Values& a, const Values& b);
/// Narrows both sides to where the comparison gives `truth`. One may be left empty.
void assume(ir::Op comparison, bool truth, Values& a, Values& b);

}  // namespace trawl::checker::partial_order
