#include "checker/progress/renamings.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace trawl::checker::progress {
namespace {

bool indexes_an_action(const ir::Program& program, const ir::Type* type) {
  return std::ranges::any_of(program.actions, [&](const ir::Action& action) {
    return std::ranges::any_of(action.parameters.types, [&](const ir::Type* parameter) {
      return parameter == type || parameter->element == type;
    });
  });
}

}  // namespace

Renamings::Renamings(const ir::Program& program, const Symmetry& symmetry, std::span<const Identity> pinned)
    : program_(program), symmetry_(symmetry) {
  // A permutation lists the identities of each reduced type in turn.
  for (const ir::Type* type : symmetry.reduced_types()) {
    const bool is_indexing = indexes_an_action(program, type);
    std::size_t movable = 0;
    for (std::int64_t value = 1; value <= type->hi; ++value) {
      const bool is_pinned =
          std::ranges::any_of(pinned, [&](Identity pin) { return pin.type == type && pin.value == value; });
      movable += is_pinned ? 0 : 1;
      is_indexing_.push_back(is_indexing);
      if (is_indexing || is_pinned) {
        fixed_by_free_.push_back({type, value});
      }
    }
    can_move_instances_ = can_move_instances_ || (is_indexing && movable > 1);
  }
  assert(is_indexing_.size() == symmetry.identity().images.size());
  intern(symmetry.identity());
}

Permutation Renamings::indexing_part(Permutation permutation) const {
  return part(std::move(permutation), true);
}

Permutation Renamings::free_part(Permutation permutation) const {
  return part(std::move(permutation), false);
}

Permutation Renamings::part(Permutation permutation, bool indexing) const {
  for (std::uint32_t number = 0; number < is_indexing_.size(); ++number) {
    assert(is_indexing_[permutation.images[number]] == is_indexing_[number]);
    if (is_indexing_[number] != indexing) {
      permutation.images[number] = number;
    }
  }
  return permutation;
}

RenamingId Renamings::intern(const Permutation& permutation) {
  const auto [entry, is_new] = ids_.try_emplace(permutation, static_cast<RenamingId>(by_id_.size()));
  if (is_new) {
    by_id_.push_back(&entry->first);
  }
  return entry->second;
}

RenamingId Renamings::undo_then(RenamingId undone, RenamingId next) {
  if (undone == RenamingId::Identity) {
    return next;
  }
  if (undone == next) {
    return RenamingId::Identity;
  }
  constexpr std::size_t most_remembered = 1 << 18;
  if (products_.size() == most_remembered) {
    products_.clear();
  }
  const std::uint64_t key = static_cast<std::uint64_t>(undone) << 32U | static_cast<std::uint64_t>(next);
  const auto [entry, is_new] = products_.try_emplace(key);
  if (is_new) {
    entry->second = intern((*this)[undone].inverse().then((*this)[next]));
  }
  return entry->second;
}

properties::Obligation Renamings::map(RenamingId id, properties::Obligation obligation) const {
  if (id == RenamingId::Identity || obligation >= program_.instances.size()) {
    return obligation;
  }
  return symmetry_.map_instance((*this)[id], obligation);
}

}  // namespace trawl::checker::progress
