// Picks one state to stand for all those that differ only in the names of their identities.
#pragma once

#include <memory>
#include <span>

#include "checker/symmetry/symmetry.h"

namespace trawl::checker {

/// Holds working memory, so each thread needs its own. Self-checks aside, it allocates only while it is being
/// constructed.
///
/// The representative is always a renaming of the state, and depends on nothing but the state and the pins.
/// All renamings of a state have the same one, unless the state is so regular that the search among its ties
/// reaches a cap; an orbit may then keep several, which costs states and never changes a verdict. So do not
/// count on a representative being its own representative.
class Canonicaliser {
 public:
  /// Uses only the renamings that leave each of `pinned` alone.
  explicit Canonicaliser(const Symmetry& symmetry, std::span<const Identity> pinned = {});
  Canonicaliser(Canonicaliser&& other) noexcept;
  Canonicaliser& operator=(Canonicaliser&& other) noexcept;
  ~Canonicaliser();

  /// Replaces the `Program::state_words()` words at `state` by their representative.
  void canonicalise(ir::Word* state) {
    if (search_) {
      replace(state);
    }
  }
  /// Also sets `used`, which `Symmetry::apply` takes from the old state to the new one. It allocates only
  /// if `used` has never held a permutation.
  void canonicalise(ir::Word* state, Permutation& used);

 private:
  class Search;

  void replace(ir::Word* state);

  /// Null if no type is reduced.

  std::unique_ptr<Search> search_;
};

}  // namespace trawl::checker
