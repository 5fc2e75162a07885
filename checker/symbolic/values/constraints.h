// Sets of assignments to the unknowns, and the questions that the search asks about them.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "checker/symbolic/values/shared_tables.h"
#include "checker/symbolic/values/solver.h"
#include "checker/symbolic/values/term.h"

namespace trawl::checker::symbolic {

/// The assignments within the unknowns' ranges that satisfy some atoms. It is interned, and never empty: a
/// null pointer stands for the empty set.
struct Constraint {
  /// Tightened and sorted; none follows from the others.
  std::vector<Term> atoms;
  /// One member. Which one may differ between runs, so it only ever saves work.
  Assignment sample;

  [[nodiscard]] bool contains(const Assignment& values) const {
    return std::ranges::all_of(atoms, [&](const Term& atom) { return atom.at(values) >= 0; });
  }
  bool operator==(const Constraint& other) const { return atoms == other.atoms; }
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(atoms); }
};

/// The union of its members.
using Union = std::vector<const Constraint*>;

/// Safe to share between threads. Each answer depends on nothing but the question, and is computed once.
class Constraints {
 public:
  explicit Constraints(std::span<const ir::Unknown> unknowns);

  [[nodiscard]] const Constraint* everything() const { return everything_; }
  const Constraint* only(const Assignment& values);

  bool implies(const Constraint* constraint, Term atom);
  /// Whether some member satisfies all of `atoms`.
  bool allows(const Constraint* constraint, std::span<const Term> atoms);
  bool includes(const Constraint* outer, const Constraint* inner);
  bool covers(const Union& outer, const Union& inner) { return subtract(inner, outer).empty(); }

  /// These two give `constraint` itself if they remove nothing, and null if it is null.
  const Constraint* restrict(const Constraint* constraint, Term atom);
  const Constraint* intersect(const Constraint* constraint, const Constraint* other);
  /// The pieces are disjoint.
  const Union& subtract(const Constraint* constraint, const Constraint* removed);
  Union subtract(Union set, const Union& removed);
  /// Keeps no member that another includes. Returns false if one included `added` already.
  bool add(Union& set, const Constraint* added);

  /// The first member of a set that is not empty, comparing the unknowns in their order.
  Assignment smallest(const Union& set);

  Solver& solver() { return solver_; }
  void add_to(SolverStatistics& statistics) const;

 private:
  [[nodiscard]] bool holds_in_ranges(Term atom) const;
  bool decide_implication(const Constraint* constraint, Term atom);
  const Constraint* conjoin(const Constraint* constraint, Term atom);

  Solver solver_;
  Interner<Constraint> interned_;
  const Constraint* everything_;
  Memo<bool> implications_;
  Memo<bool> inclusions_;
  Memo<const Constraint*> restrictions_;
  Memo<const Constraint*> intersections_;
  Memo<Union> differences_;
};

}  // namespace trawl::checker::symbolic
