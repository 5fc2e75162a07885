#include "checker/symmetry/ranking.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <utility>

namespace trawl::checker {

Ranking::Ranking(const IdentityLayout& layout, std::span<const Slot> pinned)
    : ranks_(layout.slot_count()), ties_(layout.slot_count() / 2), next_ties_(ties_.size()) {
  assert(layout.slot_count() < tied_flag);
  std::iota(ranks_.begin(), ranks_.end(), 0);
  for (const ir::Type* type : layout.reduced_types()) {
    const auto begin = static_cast<std::uint32_t>(names_.size());
    std::ranges::copy(layout.unpinned_slots(type, pinned), std::back_inserter(names_));
    if (names_.size() > begin + 1) {
      first_ties_.push_back({begin, static_cast<std::uint32_t>(names_.size())});
    }
  }
  order_ = names_;
}

std::size_t Ranking::tied_count() const {
  std::size_t count = 0;
  for (const Tie tie : ties()) {
    count += tie.end - tie.begin;
  }
  return count;
}

void Ranking::restart(const Signature* signatures) {
  std::ranges::copy(names_, order_.begin());
  std::ranges::copy(first_ties_, ties_.begin());
  tie_count_ = first_ties_.size();
  split(signatures);
}

bool Ranking::split(const Signature* signatures) {
  bool any_differed = false;
  std::size_t kept = 0;
  for (const Tie tie : ties()) {
    sort(tie, signatures);
    any_differed |= signatures[order_[tie.begin]].hash != signatures[order_[tie.end - 1]].hash;
    for (std::uint32_t position = tie.begin; position < tie.end;) {
      const Signature& signature = signatures[order_[position]];
      Tie equals{position, position + 1};
      while (signature.entangled && equals.end < tie.end &&
             signatures[order_[equals.end]].hash == signature.hash) {
        ++equals.end;
      }
      if (equals.end == position + 1) {
        ranks_[order_[position]] = names_[position];
      } else {
        mark_tied(equals);
        next_ties_[kept++] = equals;
      }
      position = equals.end;
    }
  }
  std::swap(ties_, next_ties_);
  tie_count_ = kept;
  return any_differed;
}

void Ranking::single_out(std::size_t member) {
  Tie& tie = ties_.front();
  std::swap(order_[tie.begin], order_[tie.begin + member]);
  settle({tie.begin, tie.begin + 1});
  ++tie.begin;
  mark_tied(tie);
  settle_if([](Tie rest) { return rest.end - rest.begin == 1; });
}

void Ranking::sort(Tie tie, const Signature* signatures) {
  constexpr std::uint32_t longest_insertion_sort = 64;
  Slot* const first = order_.data() + tie.begin;
  Slot* const last = order_.data() + tie.end;
  if (tie.end - tie.begin > longest_insertion_sort) {
    std::sort(first, last, [&](Slot left, Slot right) {
      return std::pair(signatures[right].hash, left) < std::pair(signatures[left].hash, right);
    });
    return;
  }
  // A successor of a representative is nearly in order already.
  for (Slot* next = first + 1; next < last; ++next) {
    const Slot slot = *next;
    const ir::Word hash = signatures[slot].hash;
    Slot* hole = next;
    for (; hole > first && signatures[hole[-1]].hash < hash; --hole) {
      *hole = hole[-1];
    }
    *hole = slot;
  }
}

void Ranking::settle(Tie range) {
  for (std::uint32_t position = range.begin; position < range.end; ++position) {
    ranks_[order_[position]] = names_[position];
  }
}

void Ranking::mark_tied(Tie tie) {
  for (const Slot slot : members(tie)) {
    ranks_[slot] = tied_flag | tie.begin;
  }
}

}  // namespace trawl::checker
