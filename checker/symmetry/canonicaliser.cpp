// Canonical labelling by refinement and individualisation, as for graphs; see docs/internals/symmetry.md.
//
// Whatever happens here, the result is a renaming of the state. It is canonical because each step either
// ignores the identities' names, or picks among choices that lead to the same state, or tries every choice.
#include "checker/symmetry/canonicaliser.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <optional>
#include <vector>

#include "checker/interface/self_checks.h"
#include "checker/symmetry/identity_graph.h"
#include "checker/symmetry/identity_layout.h"
#include "checker/symmetry/ranking.h"
#include "checker/symmetry/renaming_table.h"

namespace trawl::checker {
namespace {

using ir::Word;

/// The caps on one state's search. Past either, the first choice stands for all.
constexpr std::size_t most_choices = 1024;
constexpr std::size_t most_nested_choices = 12;

std::vector<Slot> slots_of(const IdentityLayout& layout, std::span<const Identity> identities) {
  std::vector<Slot> slots;
  for (const Identity& identity : identities) {
    const IdentityCodes codes = layout.codes_of(identity.type);
    if (codes.contains(static_cast<Word>(identity.value))) {
      slots.push_back(codes.slot_of(static_cast<Word>(identity.value)));
    }
  }
  return slots;
}

}  // namespace

class Canonicaliser::Search {
 public:
  Search(std::shared_ptr<const IdentityLayout> layout, std::span<const Slot> pinned)
      : layout_(std::move(layout)),
        table_(RenamingTable::build(*layout_, pinned)),
        graph_(*layout_),
        rankings_(most_nested_choices + 1, Ranking(*layout_, pinned)),
        candidate_(layout_->state_words()),
        best_(layout_->state_words()),
        best_images_(layout_->slot_count()),
        pinned_(pinned.begin(), pinned.end()) {}

  /// Returns the renaming that was used, which is good until the next call.
  std::span<const Slot> canonicalise(Word* state) {
    if (--calls_to_check_ == 0) [[unlikely]] {
      calls_to_check_ = check_interval_ += 2;
      check({state, state + layout_->state_words()});
    }
    return minimise(state);
  }

 private:
  /// Asserts the class's contract for `state`.
  void check(const ir::Bits& state) {
    is_capped_ = false;
    ir::Bits representative = state;
    const std::span<const Slot> used = minimise(representative.data());
    ir::Bits renamed(state.size());
    layout_->apply(used.data(), state.data(), renamed.data());
    assert(renamed == representative && "a representative is a renaming of its state");
    assert(std::ranges::all_of(pinned_, [&](Slot pin) { return used[pin] == pin; }));

    // Each type's identities in reverse, but for the pins.
    std::vector<Slot> images(layout_->slot_count());
    std::iota(images.begin(), images.end(), 0);
    for (const ir::Type* type : layout_->reduced_types()) {
      const std::vector<Slot> movable = layout_->unpinned_slots(type, pinned_);
      for (std::size_t index = 0; index < movable.size(); ++index) {
        images[movable[index]] = movable[movable.size() - 1 - index];
      }
    }
    layout_->apply(images.data(), state.data(), renamed.data());
    for (ir::Bits equivalent : {renamed, representative}) {
      minimise(equivalent.data());
      assert((is_capped_ || equivalent == representative) && "an orbit has one representative");
    }
  }

  std::span<const Slot> minimise(Word* state) {
    if (table_) {
      return table_->minimise(*state);
    }
    Ranking& ranking = rankings_.front();
    std::size_t live_links = graph_.load(state);
    ranking.restart(graph_.signatures());
    live_links = refine(ranking, live_links);
    if (ranking.ties().empty()) {
      const std::span<const Slot> images(ranking.images(), layout_->slot_count());
      if (!std::ranges::is_sorted(images)) {
        graph_.write(images.data(), state);
      }
      return images;
    }
    choices_made_ = 0;
    has_best_ = false;
    try_each_first(0, live_links);
    assert(has_best_);
    std::ranges::copy(best_, state);
    return best_images_;
  }

  /// Ends every tie that needs no choice. Returns how many links are still live.
  std::size_t refine(Ranking& ranking, std::size_t live_links) {
    while (!ranking.ties().empty()) {
      live_links = graph_.sign_ties(ranking, live_links);
      if (ranking.split(graph_.signatures()) || ranking.ties().empty()) {
        continue;
      }
      order_alike_clusters(ranking, live_links);
      const bool any_settled = ranking.settle_if(
          [&](Tie tie) { return graph_.are_interchangeable(ranking.members(tie), live_links); });
      if (!any_settled) {
        break;
      }
    }
    return live_links;
  }

  /// Once signatures split nothing, clusters that have one member in each of their ties are copies of each
  /// other, like pods that differ only in their UIDs. Any order will do, if all their ties use the same.
  void order_alike_clusters(Ranking& ranking, std::size_t live_links) {
    graph_.sign_clusters(ranking, live_links);
    Signature* const signatures = graph_.signatures();
    for (const Tie tie : ranking.ties()) {
      const std::span<const Slot> members = ranking.members(tie);
      if (std::ranges::any_of(members, [&](Slot slot) { return signatures[slot].entangled; })) {
        for (const Slot slot : members) {
          signatures[slot] = {.hash = 0, .entangled = true};
        }
      }
    }
    ranking.split(signatures);
  }

  /// Tries each member of the first tie as its first. Returns the depth at which the search goes on.
  std::size_t try_each_first(std::size_t depth, std::size_t live_links) {
    Ranking& ranking = rankings_[depth];
    if (ranking.ties().empty()) {
      return consider(ranking, depth);
    }
    const std::size_t choices = ranking.members(ranking.ties().front()).size();
    choices_made_ += choices;
    if (depth == most_nested_choices || choices_made_ > most_choices) {
      is_capped_ = true;
      take_first_choices(ranking, live_links);
      return consider(ranking, depth);
    }
    Ranking& next = rankings_[depth + 1];
    const auto choose = [&](std::size_t member) {
      next = ranking;
      next.single_out(member);
      return refine(next, live_links);
    };
    // Only the choices that leave the fewest identities tied are tried. That count does not depend on names,
    // so the result stays canonical.
    std::size_t fewest_tied = ranking.tied_count();
    for (std::size_t member = 0; member < choices; ++member) {
      choose(member);
      fewest_tied = std::min(fewest_tied, next.tied_count());
    }
    for (std::size_t member = 0; member < choices && choices_made_ <= most_choices; ++member) {
      const std::size_t next_live_links = choose(member);
      if (next.tied_count() > fewest_tied) {
        continue;
      }
      depth_shared_with_best_ = std::min(depth_shared_with_best_, depth);
      const std::size_t resume_at = try_each_first(depth + 1, next_live_links);
      if (resume_at < depth) {
        return resume_at;
      }
    }
    return depth;
  }

  void take_first_choices(Ranking& ranking, std::size_t live_links) {
    for (; !ranking.ties().empty(); ++choices_made_) {
      ranking.single_out(0);
      live_links = refine(ranking, live_links);
    }
  }

  std::size_t consider(const Ranking& ranking, std::size_t depth) {
    graph_.write(ranking.images(), candidate_.data());
    if (!has_best_ || candidate_ < best_) {
      has_best_ = true;
      std::swap(candidate_, best_);
      std::copy_n(ranking.images(), best_images_.size(), best_images_.begin());
      depth_shared_with_best_ = depth;
      return depth;
    }
    // Reaching the best state again shows that this branch mirrors the one that led to it.
    return candidate_ == best_ ? depth_shared_with_best_ : depth;
  }

  std::shared_ptr<const IdentityLayout> layout_;
  std::optional<RenamingTable> table_;
  IdentityGraph graph_;
  /// One for each depth of the search.
  std::vector<Ranking> rankings_;
  ir::Bits candidate_;
  ir::Bits best_;
  std::vector<Slot> best_images_;
  bool has_best_ = false;
  std::size_t choices_made_ = 0;
  /// How many choices the present branch has in common with the one that led to `best_`.
  std::size_t depth_shared_with_best_ = 0;

  // For self-checks, whose interval grows so that n calls pay for about the root of n.
  std::vector<Slot> pinned_;
  bool is_capped_ = false;
  std::uint64_t check_interval_ = 1;
  std::uint64_t calls_to_check_ = self_checks() == SelfChecks::Off ? ~std::uint64_t{0} : 1;
};

Canonicaliser::Canonicaliser(const Symmetry& symmetry, std::span<const Identity> pinned) {
  if (!symmetry.is_trivial()) {
    search_ = std::make_unique<Search>(symmetry.layout_, slots_of(*symmetry.layout_, pinned));
  }
}

Canonicaliser::Canonicaliser(Canonicaliser&& other) noexcept = default;
Canonicaliser& Canonicaliser::operator=(Canonicaliser&& other) noexcept = default;
Canonicaliser::~Canonicaliser() = default;

void Canonicaliser::replace(Word* state) {
  search_->canonicalise(state);
}

void Canonicaliser::canonicalise(Word* state, Permutation& used) {
  const std::span<const Slot> images = search_ ? search_->canonicalise(state) : std::span<const Slot>{};
  used.images.assign(images.begin(), images.end());
}

}  // namespace trawl::checker
