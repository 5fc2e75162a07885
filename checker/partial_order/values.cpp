#include "checker/partial_order/values.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "model/ir/arithmetic.h"

namespace trawl::checker::partial_order {
namespace {

using ir::Op;

/// No address is further from its base, and products of two such numbers cannot overflow.
constexpr std::int64_t greatest_stride = std::int64_t{1} << 30;
constexpr Values any_truth{0, 1};

/// A stride of 0 stands for the residue alone.
struct Pattern {
  std::int64_t stride = 1;
  std::int64_t residue = 0;
};

Pattern pattern_of(const Values& values) {
  if (!values.is_single()) {
    return {values.stride, values.residue};
  }
  return values.lo > -greatest_stride && values.lo < greatest_stride ? Pattern{0, values.lo} : Pattern{};
}

Values with_pattern(Values values, Pattern pattern) {
  if (!values.is_single() && pattern.stride > 1 && pattern.stride < greatest_stride) {
    values.stride = pattern.stride;
    values.residue = (pattern.residue % pattern.stride + pattern.stride) % pattern.stride;
  }
  return values;
}

/// For operations whose extremes lie at the corners.
Values between_corners(Op op, Op overflows, const Values& a, const Values& b) {
  const std::int64_t first = ir::apply(op, a.lo, b.lo);
  Values result = Values::only(first);
  for (const std::int64_t left : {a.lo, a.hi}) {
    for (const std::int64_t right : {b.lo, b.hi}) {
      if (ir::apply(overflows, left, right) != 0) {
        return {};
      }
      result.lo = std::min(result.lo, ir::apply(op, left, right));
      result.hi = std::max(result.hi, ir::apply(op, left, right));
    }
  }
  return result;
}

Values sum(const Values& a, const Values& b) {
  const Pattern left = pattern_of(a);
  const Pattern right = pattern_of(b);
  return with_pattern(between_corners(Op::Add, Op::AddOverflows, a, b),
                      {std::gcd(left.stride, right.stride), left.residue + right.residue});
}

Values product(const Values& a, const Values& b) {
  const Values bounds = between_corners(Op::Multiply, Op::MultiplyOverflows, a, b);
  const Pattern factor = pattern_of(b.is_single() ? b : a);
  const Pattern other = pattern_of(b.is_single() ? a : b);
  if (factor.stride != 0) {
    return bounds;
  }
  return with_pattern(bounds, {other.stride * factor.residue, other.residue * factor.residue});
}

Values bitwise(Op op, const Values& a, const Values& b) {
  if (a.lo < 0 || b.lo < 0) {
    return {};
  }
  if (op == Op::And) {
    return {0, std::min(a.hi, b.hi)};
  }
  const auto width = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(a.hi | b.hi)));
  const auto all_ones = static_cast<std::int64_t>((std::uint64_t{1} << width) - 1);
  return {op == Op::Or ? std::max(a.lo, b.lo) : 0, all_ones};
}

bool is_possible(Op comparison, bool truth, Values a, Values b) {
  assume(comparison, truth, a, b);
  return !a.is_empty() && !b.is_empty();
}

void exclude(Values& values, const Values& other) {
  if (!other.is_single()) {
    return;
  }
  if (values.is_single() && values.lo == other.lo) {
    values = {1, 0};
  } else if (values.lo == other.lo) {
    ++values.lo;
  } else if (values.hi == other.lo) {
    --values.hi;
  }
}

void assume_at_most(Values& small, Values& large, bool strictly) {
  if (strictly && small.lo >= large.hi) {
    small = {1, 0};
    return;
  }
  small.hi = std::min(small.hi, large.hi - (strictly ? 1 : 0));
  large.lo = std::max(large.lo, small.lo + (strictly ? 1 : 0));
}

}  // namespace

Values either(const Values& a, const Values& b) {
  const Pattern left = pattern_of(a);
  const Pattern right = pattern_of(b);
  const std::int64_t stride = std::gcd(std::gcd(left.stride, right.stride), left.residue - right.residue);
  return with_pattern({std::min(a.lo, b.lo), std::max(a.hi, b.hi)}, {stride, left.residue});
}

Values combine(Op op, const Values& a, const Values& b) {
  if (a.is_single() && b.is_single()) {
    return Values::only(ir::apply(op, a.lo, b.lo));
  }
  if (is_comparison(op)) {
    if (!is_possible(op, true, a, b)) {
      return Values::only(0);
    }
    return is_possible(op, false, a, b) ? any_truth : Values::only(1);
  }
  switch (op) {
    case Op::Add:
      return sum(a, b);
    case Op::Subtract:
      return between_corners(op, Op::SubtractOverflows, a, b);
    case Op::Multiply:
      return product(a, b);
    case Op::Divide:
      return a.lo >= 0 && b.lo > 0 ? Values{a.lo / b.hi, a.hi / b.lo} : Values{};
    case Op::Remainder:
      return a.lo >= 0 && b.lo > 0 ? Values{0, std::min(a.hi, b.hi - 1)} : Values{};
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return bitwise(op, a, b);
    case Op::Min:
    case Op::Max:
      return {ir::apply(op, a.lo, b.lo), ir::apply(op, a.hi, b.hi)};
    default:
      return any_truth;
  }
}

void assume(Op comparison, bool truth, Values& a, Values& b) {
  if (comparison == Op::Less || comparison == Op::LessEqual) {
    const bool strictly = (comparison == Op::Less) == truth;
    assume_at_most(truth ? a : b, truth ? b : a, strictly);
  } else if ((comparison == Op::Equal) == truth) {
    a.lo = b.lo = std::max(a.lo, b.lo);
    a.hi = b.hi = std::min(a.hi, b.hi);
  } else {
    exclude(a, b);
    exclude(b, a);
  }
}

}  // namespace trawl::checker::partial_order
