// An order on the identities that is found step by step: some have their final rank, and the rest are tied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/symmetry/identity_layout.h"

namespace trawl::checker {

/// What the state says about one identity, in terms that no renaming changes.
struct Signature {
  ir::Word hash = 0;
  /// Whether it shares a cell with another tied identity. If not, equal hashes mean that a swap changes
  /// nothing.
  bool entangled = false;
};

/// The identities at positions `begin` up to `end`, which nothing has told apart yet. There are at least two.
struct Tie {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// Nothing allocates after construction, and neither does assigning one ranking to another of the same size.
class Ranking {
 public:
  /// Ties the identities of each type, but for those that are `pinned`, which keep their names.
  Ranking(const IdentityLayout& layout, std::span<const Slot> pinned);

  [[nodiscard]] std::span<const Tie> ties() const { return {ties_.data(), tie_count_}; }
  [[nodiscard]] std::span<const Slot> members(Tie tie) const {
    return {order_.data() + tie.begin, order_.data() + tie.end};
  }
  [[nodiscard]] std::size_t tied_count() const;
  [[nodiscard]] bool is_tied(Slot slot) const { return (ranks_[slot] & tied_flag) != 0; }
  /// Equal exactly for identities that are tied with each other.
  [[nodiscard]] std::uint32_t rank(Slot slot) const { return ranks_[slot]; }
  /// The renaming that puts the identities in order. Only when no tie is left.
  [[nodiscard]] const Slot* images() const { return ranks_.data(); }

  /// Forgets all that was found, and then splits.
  void restart(const Signature* signatures);
  /// Orders each tie by falling hash. Equals stay tied if they are entangled. Returns whether any differed.
  bool split(const Signature* signatures);
  /// Ends the ties for which `is_arbitrary(tie)`, in their present order. Returns whether there were any.
  template <typename Predicate>
  bool settle_if(Predicate is_arbitrary);
  /// Ranks member number `member` of the first tie before the others.
  void single_out(std::size_t member);

 private:
  static constexpr std::uint32_t tied_flag = 1U << 31U;

  void sort(Tie tie, const Signature* signatures);
  void settle(Tie range);
  void mark_tied(Tie tie);

  /// The identities that are not pinned, by position.
  std::vector<Slot> order_;
  /// The name that goes with each position.
  std::vector<Slot> names_;
  /// For each identity its new name, or `tied_flag` and where its tie begins.
  std::vector<std::uint32_t> ranks_;
  std::vector<Tie> first_ties_;
  std::vector<Tie> ties_;
  std::vector<Tie> next_ties_;
  std::size_t tie_count_ = 0;
};

template <typename Predicate>
bool Ranking::settle_if(Predicate is_arbitrary) {
  std::size_t kept = 0;
  for (const Tie tie : ties()) {
    if (is_arbitrary(tie)) {
      settle(tie);
    } else {
      ties_[kept++] = tie;
    }
  }
  const bool any_settled = kept < tie_count_;
  tie_count_ = kept;
  return any_settled;
}

}  // namespace trawl::checker
