// Each question is tried on the constraint's sample, then on the ranges and its own atoms, and only then put
// to the solver, whose answer is remembered.
#include "checker/symbolic/values/constraints.h"

#include <algorithm>
#include <cassert>

namespace trawl::checker::symbolic {

Constraints::Constraints(std::span<const ir::Unknown> unknowns)
    : solver_(unknowns), everything_(interned_.intern({{}, solver_.solve({}).value()})) {}

const Constraint* Constraints::only(const Assignment& values) {
  const Constraint* point = everything_;
  for (std::size_t unknown = 0; unknown < values.size(); ++unknown) {
    point = restrict(point, at_most(Term::of_unknown(unknown), {values[unknown]}));
    point = restrict(point, at_most({values[unknown]}, Term::of_unknown(unknown)));
  }
  return point;
}

bool Constraints::holds_in_ranges(Term atom) const {
  Wide least = atom.constant;
  const ir::Unknown* unknown = solver_.unknowns().data();
  for (const std::int64_t coefficient : atom.coefficients()) {
    least += Wide{coefficient} * (coefficient > 0 ? unknown->lo : unknown->hi);
    ++unknown;
  }
  return least >= 0;
}

bool Constraints::implies(const Constraint* constraint, Term atom) {
  return solver_.confirmed(decide_implication(constraint, atom), constraint->atoms, {&atom, 1});
}

bool Constraints::decide_implication(const Constraint* constraint, Term atom) {
  if (atom.at(constraint->sample) < 0) {
    return false;
  }
  const auto is_tighter = [&](const Term& own) {
    return own.slope == atom.slope && own.constant <= atom.constant;
  };
  if (holds_in_ranges(atom) || std::ranges::any_of(constraint->atoms, is_tighter)) {
    return true;
  }
  return implications_.get({constraint, atom.slope, atom.constant}, [&] {
    const Term opposite = negation(atom);
    return !allows(constraint, {&opposite, 1});
  });
}

bool Constraints::allows(const Constraint* constraint, std::span<const Term> atoms) {
  const bool sample_fits =
      std::ranges::all_of(atoms, [&](const Term& atom) { return atom.at(constraint->sample) >= 0; });
  if (sample_fits && !solver_.confirms_shortcuts()) {
    return true;
  }
  std::vector<Term> all = constraint->atoms;
  all.insert(all.end(), atoms.begin(), atoms.end());
  return sample_fits ? solver_.confirmed_feasible(true, all) : solver_.solve(all).has_value();
}

bool Constraints::includes(const Constraint* outer, const Constraint* inner) {
  if (outer == inner || outer == everything_) {
    return true;
  }
  const bool follows = outer->contains(inner->sample) && inclusions_.get({outer, inner}, [&] {
    return std::ranges::all_of(outer->atoms, [&](const Term& atom) { return implies(inner, atom); });
  });
  return solver_.confirmed(follows, inner->atoms, outer->atoms);
}

const Constraint* Constraints::restrict(const Constraint* constraint, Term atom) {
  if (constraint == nullptr || implies(constraint, atom)) {
    return constraint;
  }
  if (atom.slope == nullptr) {
    return nullptr;
  }
  return restrictions_.get({constraint, atom.slope, atom.constant},
                           [&] { return conjoin(constraint, tightened(atom)); });
}

const Constraint* Constraints::conjoin(const Constraint* constraint, Term atom) {
  std::vector<Term> atoms = constraint->atoms;
  atoms.push_back(atom);
  std::optional<Assignment> sample = solver_.solve(atoms);
  if (!sample) {
    return nullptr;
  }
  for (std::size_t position = atoms.size() - 1; position-- > 0;) {
    const Term old = atoms[position];
    atoms[position] = negation(old);
    if (old.slope != atom.slope && solver_.solve(atoms)) {
      atoms[position] = old;
    } else {
      atoms.erase(atoms.begin() + static_cast<std::ptrdiff_t>(position));
    }
  }
  std::sort(atoms.begin(), atoms.end());
  const Constraint* both = interned_.intern({std::move(atoms), std::move(*sample)});
  assert(both->contains(both->sample) && constraint->contains(both->sample) && atom.at(both->sample) >= 0);
  return both;
}

const Constraint* Constraints::intersect(const Constraint* constraint, const Constraint* other) {
  if (constraint == nullptr || constraint == other || other == everything_) {
    return constraint;
  }
  return intersections_.get({constraint, other}, [&] {
    const Constraint* both = constraint;
    for (const Term& atom : other->atoms) {
      both = restrict(both, atom);
    }
    return both;
  });
}

const Union& Constraints::subtract(const Constraint* constraint, const Constraint* removed) {
  return differences_.get({constraint, removed}, [&] {
    if (!allows(constraint, removed->atoms)) {
      return Union{constraint};
    }
    Union pieces;
    const Constraint* rest = constraint;
    for (const Term& atom : removed->atoms) {
      if (const Constraint* outside = restrict(rest, negation(atom))) {
        pieces.push_back(outside);
      }
      rest = restrict(rest, atom);
    }
    return pieces;
  });
}

Union Constraints::subtract(Union set, const Union& removed) {
  for (const Constraint* part : removed) {
    Union rest;
    for (const Constraint* member : set) {
      const Union& pieces = subtract(member, part);
      rest.insert(rest.end(), pieces.begin(), pieces.end());
    }
    set = std::move(rest);
  }
  return set;
}

bool Constraints::add(Union& set, const Constraint* added) {
  if (std::ranges::any_of(set, [&](const Constraint* member) { return includes(member, added); })) {
    return false;
  }
  std::erase_if(set, [&](const Constraint* member) { return includes(added, member); });
  set.push_back(added);
  return true;
}

Assignment Constraints::smallest(const Union& set) {
  assert(!set.empty());
  Assignment best = set.front()->sample;
  for (const Constraint* member : set) {
    best = std::min(best, solver_.smallest(member->atoms).value());
  }
  return best;
}

void Constraints::add_to(SolverStatistics& statistics) const {
  statistics.calls += solver_.calls();
  implications_.add_to(statistics);
  inclusions_.add_to(statistics);
  restrictions_.add_to(statistics);
  intersections_.add_to(statistics);
  differences_.add_to(statistics);
}

}  // namespace trawl::checker::symbolic
