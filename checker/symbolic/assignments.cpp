#include "checker/symbolic/assignments.h"

#include <algorithm>

#include "checker/symbolic/automaton/domain.h"
#include "checker/symbolic/automaton/runner.h"
#include "checker/symbolic/regions/fit.h"

namespace trawl::checker::symbolic {
namespace {

/// The first solution of `atoms` that comes after `values`.
std::optional<Assignment> successor(Solver& solver, const std::vector<Term>& atoms,
                                    const Assignment& values) {
  for (std::size_t raised = values.size(); raised-- > 0;) {
    std::vector<Term> all = atoms;
    for (std::size_t unknown = 0; unknown < raised; ++unknown) {
      all.push_back(at_most(Term::of_unknown(unknown), {values[unknown]}));
      all.push_back(at_most({values[unknown]}, Term::of_unknown(unknown)));
    }
    all.push_back(less_than({values[raised]}, Term::of_unknown(raised)));
    if (std::optional<Assignment> next = solver.smallest(all)) {
      return next;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<ir::Arguments>> list_assignments(const ir::Program& program, std::size_t cap) {
  Constraints constraints(program.unknowns);
  Solver& solver = constraints.solver();
  std::vector<Assignment> assignments;
  for (const Constraint* piece : assumed_domain(program, constraints)) {
    for (auto values = solver.smallest(piece->atoms); values;
         values = successor(solver, piece->atoms, *values)) {
      if (assignments.size() == cap) {
        return std::nullopt;
      }
      assignments.push_back(*values);
    }
  }
  std::sort(assignments.begin(), assignments.end());
  return assignments;
}

Region region_of(const ir::Program& program, std::span<const ir::Arguments> holding,
                 std::span<const ir::Arguments> failing) {
  return shorter_region(program.unknowns, fit(holding, failing), fit(failing, holding));
}

std::optional<Disagreement> find_disagreement(const ir::Program& program, const Region& region,
                                              ir::FunctionId condition) {
  Constraints constraints(program.unknowns);
  Runner runner(program, constraints, nullptr);
  std::optional<Disagreement> first;
  for (const Constraint* piece : assumed_domain(program, constraints)) {
    for (const Answer& answer : runner.evaluate(condition, {}, piece, program.blank_state.data())) {
      const bool in_region = answer.truth != Truth::True;
      const auto values = constraints.solver().smallest_where(answer.where->atoms, region.smt2, in_region);
      if (values && (!first || *values < first->values)) {
        first = {*values, in_region};
      }
    }
  }
  return first;
}

}  // namespace trawl::checker::symbolic
