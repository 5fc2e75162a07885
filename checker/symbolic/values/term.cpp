#include "checker/symbolic/values/term.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "checker/symbolic/values/shared_tables.h"
#include "checker/symbolic/values/undecidable.h"

namespace trawl::checker::symbolic {
namespace {

/// Far enough below 64 bits that evaluating a term cannot overflow a Wide.
constexpr std::int64_t max_coefficient = std::int64_t{1} << 50U;

const Slope* intern(std::vector<std::int64_t> coefficients) {
  static Interner<Slope> slopes;
  while (!coefficients.empty() && coefficients.back() == 0) {
    coefficients.pop_back();
  }
  for (const std::int64_t coefficient : coefficients) {
    if (coefficient > max_coefficient || coefficient < -max_coefficient) {
      throw Undecidable("a symbolic value is multiplied by more than 2^50");
    }
  }
  return coefficients.empty() ? nullptr : slopes.intern({std::move(coefficients)});
}

/// `left + sign * right`.
const Slope* combine(const Slope* left, const Slope* right, std::int64_t sign) {
  struct Recent {
    MemoKey question;
    const Slope* answer = nullptr;
  };
  thread_local std::array<Recent, 1024> recents;

  const MemoKey question{left, right, sign};
  Recent& recent = recents[question.hash() % recents.size()];
  if (recent.question != question) {
    std::vector<std::int64_t> sum = left == nullptr ? std::vector<std::int64_t>{} : left->coefficients;
    sum.resize(std::max(sum.size(), right->coefficients.size()));
    for (std::size_t unknown = 0; unknown < right->coefficients.size(); ++unknown) {
      sum[unknown] += sign * right->coefficients[unknown];
    }
    recent = {question, intern(std::move(sum))};
  }
  return recent.answer;
}

}  // namespace

std::size_t Slope::hash() const {
  return hash_of_parts(coefficients);
}

Term Term::of_form(std::span<const std::int64_t> form) {
  const auto coefficients = form.subspan(1);
  if (std::ranges::all_of(coefficients, [](std::int64_t coefficient) { return coefficient == 0; })) {
    return {form[0]};
  }
  return {form[0], intern({coefficients.begin(), coefficients.end()})};
}

Term Term::of_unknown(std::size_t unknown) {
  std::vector<std::int64_t> coefficients(unknown + 1);
  coefficients[unknown] = 1;
  return {0, intern(std::move(coefficients))};
}

bool Term::operator<(const Term& other) const {
  if (slope == other.slope) {
    return constant < other.constant;
  }
  return std::ranges::lexicographical_compare(coefficients(), other.coefficients());
}

std::size_t Term::hash() const {
  return hash_of_parts(slope, constant);
}

Term operator+(Term left, Term right) {
  const std::int64_t constant = narrowed(Wide{left.constant} + right.constant);
  if (left.slope == nullptr || right.slope == nullptr) {
    return {constant, left.slope == nullptr ? right.slope : left.slope};
  }
  return {constant, combine(left.slope, right.slope, 1)};
}

Term operator-(Term left, Term right) {
  const std::int64_t constant = narrowed(Wide{left.constant} - right.constant);
  if (left.slope == right.slope) {
    return {constant};
  }
  return {constant, right.slope == nullptr ? left.slope : combine(left.slope, right.slope, -1)};
}

Term tightened(Term atom) {
  std::int64_t factor = 0;
  for (const std::int64_t coefficient : atom.coefficients()) {
    factor = std::gcd(factor, coefficient);
  }
  if (factor <= 1) {
    return atom;
  }
  std::vector<std::int64_t> coefficients = atom.slope->coefficients;
  for (std::int64_t& coefficient : coefficients) {
    coefficient /= factor;
  }
  return {narrowed(floor_divide(atom.constant, factor)), intern(std::move(coefficients))};
}

std::int64_t narrowed(Wide value) {
  if (value > std::numeric_limits<std::int64_t>::max() || value < std::numeric_limits<std::int64_t>::min()) {
    throw Undecidable("a sum of durations or symbolic values does not fit in 64 bits");
  }
  return static_cast<std::int64_t>(value);
}

Wide floor_divide(Wide dividend, Wide divisor) {
  const Wide quotient = dividend / divisor;
  return dividend % divisor < 0 ? quotient - 1 : quotient;
}

}  // namespace trawl::checker::symbolic
