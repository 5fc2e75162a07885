// Two-level minimisation, as for circuits. Each piece of a set grows into a cube that is as large as it can
// be without touching the opposite set, and cubes that the others cover are dropped. What lies outside the
// domain belongs to neither set, so ranges and assumptions are not repeated in the result.
#include "checker/symbolic/regions/simplify.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "checker/symbolic/regions/formula.h"

namespace trawl::checker::symbolic {
namespace {

/// Limits on the pairs of a wanted and an opposite piece. Past the first, a cube borrows no atoms from other
/// pieces. Past the second, nothing is simplified.
constexpr std::size_t max_pairs_to_borrow = 2'500;
constexpr std::size_t max_pairs = 250'000;

class Minimiser {
 public:
  Minimiser(Constraints& constraints, const Union& wanted, Union opposite)
      : constraints_(constraints), wanted_(wanted), opposite_(std::move(opposite)) {
    if (wanted_.size() * opposite_.size() > max_pairs_to_borrow) {
      return;
    }
    for (const Union* set : {&wanted_, &std::as_const(opposite_)}) {
      for (const Constraint* piece : *set) {
        for (const Term& atom : piece->atoms) {
          pool_.insert({atom, negation(atom)});
        }
      }
    }
  }

  Cover cover() {
    Cover cubes;
    Union sets;
    for (const Constraint* piece : wanted_) {
      if (!constraints_.covers(sets, {piece})) {
        cubes.push_back(grow(piece));
        sets.push_back(set_of(cubes.back()));
      }
    }
    for (auto position = std::ssize(cubes); position-- > 0;) {
      Union others = sets;
      others.erase(others.begin() + position);
      if (is_covered_by(others, sets[static_cast<std::size_t>(position)])) {
        sets = std::move(others);
        cubes.erase(cubes.begin() + position);
      }
    }
    return cubes;
  }

 private:
  const Constraint* set_of(const Cube& cube) {
    const Constraint* set = constraints_.everything();
    for (const Term& atom : cube) {
      set = constraints_.restrict(set, atom);
    }
    return set;
  }

  /// Whether `others` cover all of `set` that is wanted.
  bool is_covered_by(const Union& others, const Constraint* set) {
    return std::ranges::all_of(wanted_, [&](const Constraint* piece) {
      const Constraint* part = constraints_.intersect(piece, set);
      return part == nullptr || constraints_.covers(others, {part});
    });
  }

  /// Starts from every atom that the piece implies, and keeps for last those that more pieces imply.
  Cube grow(const Constraint* piece) {
    std::set<Term> implied(piece->atoms.begin(), piece->atoms.end());
    std::ranges::copy_if(pool_, std::inserter(implied, implied.end()),
                         [&](const Term& atom) { return constraints_.implies(piece, atom); });
    std::vector<std::tuple<std::ptrdiff_t, std::ptrdiff_t, Term>> ranked;
    for (const Term& atom : implied) {
      const auto implies_it = [&](const Constraint* other) { return constraints_.implies(other, atom); };
      ranked.emplace_back(std::ranges::count_if(wanted_, implies_it),
                          -static_cast<std::ptrdiff_t>(weight(atom)), atom);
    }
    std::sort(ranked.begin(), ranked.end());

    Cube cube;
    for (const auto& entry : ranked) {
      cube.push_back(std::get<Term>(entry));
    }
    for (const auto& entry : ranked) {
      Cube larger = cube;
      std::erase(larger, std::get<Term>(entry));
      if (!touches_opposite(larger)) {
        cube = std::move(larger);
      }
    }
    return cube;
  }

  bool touches_opposite(const Cube& cube) {
    const auto touched = std::ranges::find_if(
        opposite_, [&](const Constraint* piece) { return constraints_.allows(piece, cube); });
    if (touched == opposite_.end()) {
      return false;
    }
    // It is likely to be touched again.
    std::rotate(opposite_.begin(), touched, touched + 1);
    return true;
  }

  Constraints& constraints_;
  const Union& wanted_;
  Union opposite_;
  std::set<Term> pool_;
};

}  // namespace

Region region_outside(Constraints& constraints, const Union& domain, const Union& failing) {
  const auto unknowns = constraints.solver().unknowns();
  const Union holding = constraints.subtract(domain, failing);
  if (holding.size() * failing.size() > max_pairs) {
    Cover outside;
    for (const Constraint* piece : failing) {
      outside.push_back(piece->atoms);
    }
    return region_excluding(unknowns, outside);
  }
  return shorter_region(unknowns, Minimiser(constraints, holding, failing).cover(),
                        Minimiser(constraints, failing, holding).cover());
}

}  // namespace trawl::checker::symbolic
