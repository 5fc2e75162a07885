// Linear terms over the unknowns. Arithmetic that leaves 64 bits throws Undecidable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace trawl::checker::symbolic {

/// A value for each unknown.
using Assignment = std::vector<std::int64_t>;
__extension__ using Wide = __int128;

/// A coefficient for each unknown up to the last that has one. Slopes are interned for the whole process,
/// which makes a term two words that can be copied and added without a context.
struct Slope {
  std::vector<std::int64_t> coefficients;

  bool operator==(const Slope&) const = default;
  [[nodiscard]] std::size_t hash() const;
};

struct Term {
  std::int64_t constant = 0;
  /// Null when no unknown occurs.
  const Slope* slope = nullptr;

  /// From a constant followed by the coefficients.
  static Term of_form(std::span<const std::int64_t> form);
  static Term of_unknown(std::size_t unknown);

  [[nodiscard]] std::span<const std::int64_t> coefficients() const {
    return slope == nullptr ? std::span<const std::int64_t>{} : slope->coefficients;
  }

  [[nodiscard]] Wide at(const Assignment& values) const {
    Wide sum = constant;
    const std::int64_t* value = values.data();
    for (const std::int64_t coefficient : coefficients()) {
      sum += Wide{coefficient} * *value++;
    }
    return sum;
  }

  bool operator==(const Term&) const = default;
  /// By contents, so that the order is the same in every run.
  bool operator<(const Term& other) const;
  [[nodiscard]] std::size_t hash() const;
};

Term operator+(Term left, Term right);
Term operator-(Term left, Term right);

/// An *atom* is a term that stands for `term >= 0`. These give atoms, exactly on integers.
inline Term at_most(Term left, Term right) {
  return right - left;
}
inline Term less_than(Term left, Term right) {
  return right - left - Term{1};
}
inline Term negation(Term atom) {
  return Term{-1} - atom;
}
/// The equivalent atom whose coefficients have no common factor.
Term tightened(Term atom);

std::int64_t narrowed(Wide value);
/// `divisor` is positive.
Wide floor_divide(Wide dividend, Wide divisor);

}  // namespace trawl::checker::symbolic
