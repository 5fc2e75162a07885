// Fourier-Motzkin elimination, rounding each derived inequality to integers.
//
// Every derived row follows from the system, so a contradiction among them proves it infeasible. Otherwise
// the rows guide a short search for an integer point, which checks every original row on its way.
#include "checker/symbolic/values/presolve.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <numeric>

namespace trawl::checker::symbolic {
namespace {

constexpr std::size_t max_pairs = 2000;
constexpr int max_retries = 200;
constexpr Wide max_combined_coefficient = Wide{1} << 50U;
constexpr Wide max_constant = Wide{1} << 70U;

/// `coefficients * unknowns + constant >= 0`. The last coefficient is not 0.
struct Row {
  boost::container::small_vector<std::int64_t, 6> coefficients;
  Wide constant = 0;
};

class Elimination {
 public:
  Elimination(std::span<const ir::Unknown> unknowns, Assignment& values)
      : unknowns_(unknowns), rows_ending_at_(unknowns.size()), values_(values) {}

  Presolved solve(std::span<const Term> atoms) {
    for (const Term& atom : atoms) {
      add({{atom.coefficients().begin(), atom.coefficients().end()}, atom.constant});
    }
    for (std::size_t unknown = unknowns_.size(); unknown-- > 1 && !contradictory_ && !too_hard_;) {
      eliminate(unknown);
    }
    if (contradictory_) {
      return Presolved::Infeasible;
    }
    values_.resize(unknowns_.size());
    return too_hard_ ? Presolved::TooHard : assign(0);
  }

 private:
  void add(Row row) {
    while (!row.coefficients.empty() && row.coefficients.back() == 0) {
      row.coefficients.pop_back();
    }
    if (row.coefficients.empty()) {
      contradictory_ |= row.constant < 0;
      return;
    }
    divide_by_common_factor(row);
    std::vector<Row>& rows = rows_ending_at_[row.coefficients.size() - 1];
    const auto parallel = std::ranges::find(rows, row.coefficients, &Row::coefficients);
    if (parallel == rows.end()) {
      rows.push_back(std::move(row));
    } else {
      parallel->constant = std::min(parallel->constant, row.constant);
    }
  }

  static void divide_by_common_factor(Row& row) {
    std::int64_t factor = 0;
    for (const std::int64_t coefficient : row.coefficients) {
      factor = std::gcd(factor, coefficient);
    }
    if (factor > 1) {
      for (std::int64_t& coefficient : row.coefficients) {
        coefficient /= factor;
      }
      row.constant = floor_divide(row.constant, factor);
    }
  }

  void add_range(std::size_t unknown) {
    Row row;
    row.coefficients.resize(unknown + 1);
    row.coefficients[unknown] = 1;
    row.constant = -Wide{unknowns_[unknown].lo};
    add(row);
    row.coefficients[unknown] = -1;
    row.constant = unknowns_[unknown].hi;
    add(row);
  }

  void eliminate(std::size_t unknown) {
    const std::vector<Row>& rows = rows_ending_at_[unknown];
    if (rows.empty()) {
      return;
    }
    add_range(unknown);
    if (rows.size() * rows.size() / 4 > max_pairs) {
      too_hard_ = true;
      return;
    }
    for (const Row& lower : rows) {
      for (const Row& upper : rows) {
        if (lower.coefficients[unknown] > 0 && upper.coefficients[unknown] < 0) {
          add_combination(lower, upper);
        }
      }
    }
  }

  void add_combination(const Row& lower, const Row& upper) {
    const Wide lower_weight = -upper.coefficients.back();
    const Wide upper_weight = lower.coefficients.back();
    Row row;
    row.constant = lower_weight * lower.constant + upper_weight * upper.constant;
    bool fits = row.constant <= max_constant && row.constant >= -max_constant;
    for (std::size_t unknown = 0; unknown + 1 < lower.coefficients.size(); ++unknown) {
      const Wide sum =
          lower_weight * lower.coefficients[unknown] + upper_weight * upper.coefficients[unknown];
      fits &= sum <= max_combined_coefficient && sum >= -max_combined_coefficient;
      row.coefficients.push_back(static_cast<std::int64_t>(sum));
    }
    if (fits) {
      add(std::move(row));
    } else {
      too_hard_ = true;
    }
  }

  /// Gives values to this unknown and those after it.
  Presolved assign(std::size_t unknown) {
    if (unknown == unknowns_.size()) {
      return Presolved::Feasible;
    }
    Wide lo = unknowns_[unknown].lo;
    Wide hi = unknowns_[unknown].hi;
    for (const Row& row : rows_ending_at_[unknown]) {
      Wide rest = row.constant;
      for (std::size_t earlier = 0; earlier < unknown; ++earlier) {
        rest += Wide{row.coefficients[earlier]} * values_[earlier];
      }
      const std::int64_t own = row.coefficients[unknown];
      if (own > 0) {
        lo = std::max(lo, -floor_divide(rest, own));
      } else {
        hi = std::min(hi, floor_divide(rest, -own));
      }
    }
    for (Wide value = lo; value <= hi; ++value) {
      values_[unknown] = static_cast<std::int64_t>(value);
      if (const Presolved rest = assign(unknown + 1); rest != Presolved::Infeasible) {
        return rest;
      }
      if (++retries_ > max_retries) {
        return Presolved::TooHard;
      }
    }
    return Presolved::Infeasible;
  }

  std::span<const ir::Unknown> unknowns_;
  std::vector<std::vector<Row>> rows_ending_at_;
  Assignment& values_;
  bool contradictory_ = false;
  bool too_hard_ = false;
  int retries_ = 0;
};

}  // namespace

Presolved presolve(std::span<const ir::Unknown> unknowns, std::span<const Term> atoms, Assignment& values) {
  return Elimination(unknowns, values).solve(atoms);
}

}  // namespace trawl::checker::symbolic
