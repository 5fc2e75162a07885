#include "checker/symbolic/time/matrix.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace trawl::checker::symbolic {

Matrix::Matrix(Constraints& constraints, const Zone& zone)
    : constraints_(&constraints),
      values_(zone.values),
      timers_{origin},
      rows_(zone.slot_count(), std::vector<Cell>(zone.slot_count())) {
  timers_.insert(timers_.end(), zone.timers.begin(), zone.timers.end());
  for (std::size_t slot = 0; slot < timers_.size(); ++slot) {
    cell(slot, slot).emplace_back();
  }
  for (const Zone::Bound& bound : zone.bounds) {
    cell(bound.cell / timers_.size(), bound.cell % timers_.size()).push_back(bound.limit);
  }
}

std::size_t Matrix::slot_of(TimerId timer) const {
  return static_cast<std::size_t>(std::ranges::find(timers_, timer) - timers_.begin());
}

bool Matrix::is_at_most(const Cell& bound, Term limit) {
  return std::any_of(bound.begin(), bound.end(),
                     [&](const Term& term) { return constraints_->implies(values_, limit - term); });
}

void Matrix::lower(Cell& bound, Term limit) {
  if (is_at_most(bound, limit)) {
    return;
  }
  const auto is_above = [&](const Term& term) { return constraints_->implies(values_, term - limit); };
  bound.erase(std::remove_if(bound.begin(), bound.end(), is_above), bound.end());
  bound.push_back(limit);
}

void Matrix::restrict(const Constraint* guard) {
  values_ = constraints_->intersect(values_, guard);
}

void Matrix::constrain(TimerId first, TimerId second, Term limit) {
  const std::size_t from = slot_of(first);
  const std::size_t to = slot_of(second);
  assert(from < timers_.size() && to < timers_.size());
  if (is_empty() || is_at_most(cell(from, to), limit)) {
    return;
  }
  // The new bound closes a cycle with each opposite one, and no cycle may be negative.
  for (const Term& back : cell(to, from)) {
    values_ = constraints_->restrict(values_, limit + back);
  }
  if (is_empty()) {
    return;
  }
  for (std::size_t row = 0; row < timers_.size(); ++row) {
    for (std::size_t column = 0; column < timers_.size(); ++column) {
      if (row == column || row == to || column == from) {
        continue;
      }
      for (const Term& before : cell(row, from)) {
        for (const Term& after : cell(to, column)) {
          lower(cell(row, column), before + limit + after);
        }
      }
    }
  }
}

void Matrix::start(const Restart& start) {
  forget(start.timer);
  timers_.push_back(start.timer);
  for (std::vector<Cell>& row : rows_) {
    row.emplace_back();
  }
  rows_.emplace_back(timers_.size()).back().emplace_back();
  at_least(start.timer, start.lo);
  at_least(start.timer, {1});
  at_most(start.timer, start.hi);
}

void Matrix::forget(TimerId timer) {
  const auto slot = static_cast<std::ptrdiff_t>(slot_of(timer));
  if (slot == std::ssize(timers_)) {
    return;
  }
  timers_.erase(timers_.begin() + slot);
  rows_.erase(rows_.begin() + slot);
  for (std::vector<Cell>& row : rows_) {
    row.erase(row.begin() + slot);
  }
}

void Matrix::rename(TimerId from, TimerId to) {
  timers_[slot_of(from)] = to;
}

void Matrix::rename_all(const std::vector<TimerId>& new_names) {
  for (std::size_t slot = 1; slot < timers_.size(); ++slot) {
    timers_[slot] = new_names[timers_[slot]];
  }
}

void Matrix::tick() {
  for (std::size_t slot = 1; slot < timers_.size(); ++slot) {
    for (Term& term : cell(slot, 0)) {
      term = term - Term{1};
    }
    for (Term& term : cell(0, slot)) {
      term = term + Term{1};
    }
  }
}

void Matrix::wait() {
  // Waiting changes only lower bounds. Every timer keeps at least one unit, which bounds each of the others
  // through their difference.
  for (std::size_t slot = 1; slot < timers_.size(); ++slot) {
    cell(0, slot) = {Term{-1}};
    for (std::size_t other = 1; other < timers_.size(); ++other) {
      for (const Term& difference : cell(other, slot)) {
        lower(cell(0, slot), difference - Term{1});
      }
    }
  }
}

/// Drops the terms that are never the only least one.
void Matrix::drop_idle_terms(Cell& bound) {
  std::sort(bound.begin(), bound.end());
  for (std::size_t position = bound.size(); position-- > 0 && bound.size() > 1;) {
    const Term term = bound[position];
    bound.erase(bound.begin() + static_cast<std::ptrdiff_t>(position));
    if (is_at_most(bound, term)) {
      continue;
    }
    std::vector<Term> below_the_others;
    for (const Term& other : bound) {
      below_the_others.push_back(less_than(term, other));
    }
    if (bound.size() == 1 || constraints_->allows(values_, below_the_others)) {
      bound.insert(bound.begin() + static_cast<std::ptrdiff_t>(position), term);
    }
  }
}

Zone Matrix::to_zone() {
  assert(!is_empty());
  std::vector<std::size_t> slots(timers_.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::sort(slots.begin() + 1, slots.end(),
            [&](std::size_t left, std::size_t right) { return timers_[left] < timers_[right]; });

  Zone zone{.values = values_};
  zone.bounds.reserve(slots.size() * (slots.size() - 1));
  std::uint32_t number = 0;
  for (const std::size_t row : slots) {
    if (row != 0) {
      zone.timers.push_back(timers_[row]);
    }
    for (const std::size_t column : slots) {
      if (row != column) {
        drop_idle_terms(cell(row, column));
        assert(!cell(row, column).empty());
        for (const Term& term : cell(row, column)) {
          zone.bounds.push_back({number, term});
        }
      }
      ++number;
    }
  }
  return zone;
}

}  // namespace trawl::checker::symbolic
