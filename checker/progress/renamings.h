#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "checker/symmetry/symmetry.h"
#include "properties/fairness.h"

namespace trawl::checker::progress {

/// Names a permutation in a Renamings.
enum class RenamingId : std::uint32_t { Identity };

/// The permutations that fairness can see: those of the *indexing* types, which are parameters of an action.
/// Permuting any other type, a *free* one, leaves every instance alone. Not for several threads at once.
class Renamings {
 public:
  Renamings(const ir::Program& program, const Symmetry& symmetry, std::span<const Identity> pinned);

  /// Whether any permutation that fixes the pins changes an instance.
  [[nodiscard]] bool can_move_instances() const { return can_move_instances_; }
  /// The pins, and every identity of an indexing type: what free permutations fix.
  [[nodiscard]] const std::vector<Identity>& fixed_by_free() const { return fixed_by_free_; }

  // Every permutation is the product of these two, in either order. Threads may share them.
  [[nodiscard]] Permutation indexing_part(Permutation permutation) const;
  [[nodiscard]] Permutation free_part(Permutation permutation) const;

  /// `permutation` has no free part.
  RenamingId intern(const Permutation& permutation);
  [[nodiscard]] const Permutation& operator[](RenamingId id) const {
    return *by_id_[static_cast<std::size_t>(id)];
  }
  /// Undoes `undone`, and then does `next`.
  RenamingId undo_then(RenamingId undone, RenamingId next);
  [[nodiscard]] properties::Obligation map(RenamingId id, properties::Obligation obligation) const;

 private:
  [[nodiscard]] Permutation part(Permutation permutation, bool indexing) const;

  const ir::Program& program_;
  const Symmetry& symmetry_;
  bool can_move_instances_ = false;
  std::vector<Identity> fixed_by_free_;
  /// For each entry of `Permutation::images`.
  std::vector<bool> is_indexing_;
  std::map<Permutation, RenamingId> ids_;
  std::vector<const Permutation*> by_id_;
  std::unordered_map<std::uint64_t, RenamingId> products_;
};

}  // namespace trawl::checker::progress
