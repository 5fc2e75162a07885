#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "checker/symbolic/time/zone.h"

namespace trawl::checker::symbolic {

/// A zone while it is being changed: a difference-bound matrix whose cells are sets of terms. Every operation
/// keeps it closed, for each assignment apart, so all are exact on integers.
class Matrix {
 public:
  Matrix(Constraints& constraints, const Zone& zone);

  [[nodiscard]] bool is_empty() const { return values_ == nullptr; }

  void restrict(const Constraint* guard);
  /// Keeps the points where `first` has at most `limit` more units left than `second`.
  void constrain(TimerId first, TimerId second, Term limit);
  void at_least(TimerId timer, Term units) { constrain(origin, timer, Term{} - units); }
  void at_most(TimerId timer, Term units) { constrain(timer, origin, units); }

  void start(const Restart& start);
  /// Does nothing if the timer is not running.
  void forget(TimerId timer);
  void rename(TimerId from, TimerId to);
  void rename_all(const std::vector<TimerId>& new_names);

  /// Takes one unit from every timer.
  void tick();
  /// Adds every point that waiting leads to before a timer expires.
  void wait();

  /// Not for an empty matrix.
  Zone to_zone();

 private:
  /// The bound is the least of these. With none there is no bound.
  using Cell = boost::container::small_vector<Term, 2>;

  [[nodiscard]] std::size_t slot_of(TimerId timer) const;
  Cell& cell(std::size_t row, std::size_t column) { return rows_[row][column]; }
  bool is_at_most(const Cell& bound, Term limit);
  void lower(Cell& bound, Term limit);
  void drop_idle_terms(Cell& bound);

  Constraints* constraints_;
  const Constraint* values_;
  /// By slot, in any order after the origin.
  std::vector<TimerId> timers_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace trawl::checker::symbolic
