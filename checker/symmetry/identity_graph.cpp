#include "checker/symmetry/identity_graph.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace trawl::checker {
namespace {

using ir::Word;

/// Gives each member of a link a different share of its hash, so that its role counts.
Word next_share(Word hash) {
  return std::rotl(hash, 23);
}

}  // namespace

IdentityGraph::IdentityGraph(const IdentityLayout& layout)
    : layout_(&layout),
      facts_(layout.cells().size()),
      links_(layout.cells().size()),
      signatures_(layout.slot_count()),
      trial_(layout.slot_count()),
      cluster_parents_(layout.slot_count()),
      last_ranks_(layout.slot_count()) {
  std::size_t most_members = 0;
  for (const Cell& cell : layout.cells()) {
    most_members += cell.keys.size() + 1;
  }
  link_members_.resize(most_members);
  std::iota(trial_.begin(), trial_.end(), 0);
}

std::size_t IdentityGraph::load(const Word* state) {
  state_ = state;
  std::ranges::fill(signatures_, Signature{});
  Signature* const signatures = signatures_.data();
  Fact* fact = facts_.data();
  Link* link = links_.data();
  Slot* member = link_members_.data();
  layout_->for_each_nonzero(state, [&](const Cell& cell, Word value) {
    *fact++ = {&cell, value};
    const bool names_identity = cell.codes.contains(value);
    const Word hash = names_identity ? cell.salt : signature_hash(cell.salt + value);
    if (cell.keys.size() + (names_identity ? 1 : 0) == 1) {
      signatures[names_identity ? cell.codes.slot_of(value) : cell.keys.front().slot].hash += hash;
      return;
    }
    Slot* const first_member = member;
    Word share = hash;
    const auto add_member = [&](Slot slot) {
      *member++ = slot;
      signatures[slot] = {signatures[slot].hash + share, true};
      share = next_share(share);
    };
    for (const CellKey& key : cell.keys) {
      add_member(key.slot);
    }
    if (names_identity) {
      add_member(cell.codes.slot_of(value));
    }
    *link++ = {hash, fact - 1, {first_member, member}};
  });
  fact_count_ = static_cast<std::size_t>(fact - facts_.data());
  return static_cast<std::size_t>(link - links_.data());
}

std::size_t IdentityGraph::sign_ties(const Ranking& ranking, std::size_t live_links) {
  Signature* const signatures = signatures_.data();
  for (const Tie tie : ranking.ties()) {
    for (const Slot slot : ranking.members(tie)) {
      signatures[slot] = {};
    }
  }
  std::size_t still_live = 0;
  for (Link& link : std::span(links_).first(live_links)) {
    Word hash = link.hash;
    std::size_t tied_members = 0;
    for (const Slot slot : link.members) {
      hash = (hash ^ ranking.rank(slot)) * odd_multiplier;
      tied_members += ranking.is_tied(slot) ? 1 : 0;
    }
    if (tied_members == 0) {
      continue;
    }
    Word share = signature_hash(hash);
    for (const Slot slot : link.members) {
      signatures[slot].hash += share;
      signatures[slot].entangled |= tied_members > 1;
      share = next_share(share);
    }
    if (tied_members > 1) {
      std::swap(link, links_[still_live++]);
    }
  }
  return still_live;
}

void IdentityGraph::sign_clusters(const Ranking& ranking, std::size_t live_links) {
  std::iota(cluster_parents_.begin(), cluster_parents_.end(), 0);
  std::ranges::fill(last_ranks_, 0);
  std::ranges::fill(signatures_, Signature{});
  for (const Link& link : std::span(links_).first(live_links)) {
    const Slot* previous = nullptr;
    for (const Slot& slot : link.members) {
      if (!ranking.is_tied(slot)) {
        continue;
      }
      if (previous != nullptr) {
        const Slot root = cluster_of(*previous);
        cluster_parents_[cluster_of(slot)] = root;
      }
      previous = &slot;
    }
  }
  for (const Tie tie : ranking.ties()) {
    for (const Slot slot : ranking.members(tie)) {
      const Slot root = cluster_of(slot);
      signatures_[root].entangled |= last_ranks_[root] == ranking.rank(slot);
      last_ranks_[root] = ranking.rank(slot);
    }
  }
  for (const Tie tie : ranking.ties()) {
    for (const Slot slot : ranking.members(tie)) {
      const Slot root = cluster_of(slot);
      signatures_[slot] = {~Word{root}, signatures_[root].entangled};
    }
  }
}

bool IdentityGraph::are_interchangeable(std::span<const Slot> members, std::size_t live_links) {
  // One swap and one rotation generate every permutation.
  std::swap(trial_[members[0]], trial_[members[1]]);
  bool unchanged = trial_keeps_links(live_links);
  if (unchanged && members.size() > 2) {
    for (std::size_t index = 0; index < members.size(); ++index) {
      trial_[members[index]] = members[(index + 1) % members.size()];
    }
    unchanged = trial_keeps_links(live_links);
  }
  for (const Slot slot : members) {
    trial_[slot] = slot;
  }
  return unchanged;
}

void IdentityGraph::write(const Slot* images, Word* result) const {
  layout_->copy_fixed_bits(state_, result);
  for (const Fact& fact : std::span(facts_).first(fact_count_)) {
    IdentityLayout::place(*fact.cell, fact.value, images, result);
  }
}

bool IdentityGraph::trial_keeps_links(std::size_t live_links) const {
  return std::ranges::all_of(std::span(links_).first(live_links), [&](const Link& link) {
    const Cell& cell = *link.fact->cell;
    const Word found = model::read_bits(state_, cell.destination(trial_.data()), cell.width);
    return found == cell.codes.rename(link.fact->value, trial_.data());
  });
}

Slot IdentityGraph::cluster_of(Slot slot) {
  while (cluster_parents_[slot] != slot) {
    cluster_parents_[slot] = cluster_parents_[cluster_parents_[slot]];
    slot = cluster_parents_[slot];
  }
  return slot;
}

}  // namespace trawl::checker
