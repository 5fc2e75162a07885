// Fixes the unknowns one at a time, in a random order, each to a value that the assumptions still allow.
// Only whether a question has an answer is used, never the solver's choice of one, so a seed always gives
// the same assignment.
#include <numeric>
#include <random>

#include "checker/symbolic/assignments.h"
#include "checker/symbolic/automaton/domain.h"

namespace trawl::checker::symbolic {
namespace {

class Drawing {
 public:
  Drawing(Solver& solver, const Union& domain, std::uint64_t seed)
      : solver_(solver), random_(seed), atoms_(domain[random_() % domain.size()]->atoms) {}

  Assignment draw() {
    const std::span<const ir::Unknown> unknowns = solver_.unknowns();
    std::vector<std::size_t> order(unknowns.size());
    std::iota(order.begin(), order.end(), 0);
    Assignment values(unknowns.size());
    const bool is_free = atoms_.empty();
    for (std::size_t fixed = 0; fixed < order.size(); ++fixed) {
      std::swap(order[fixed], order[fixed + random_() % (order.size() - fixed)]);
      const Term unknown = Term::of_unknown(order[fixed]);
      std::int64_t lo = unknowns[order[fixed]].lo;
      std::int64_t hi = unknowns[order[fixed]].hi;
      if (!is_free) {
        lo = least_from(unknown, lo, hi);
        hi = -least_from(Term{0} - unknown, -hi, -lo);
      }
      const std::int64_t wanted = pick(lo, hi);
      const std::int64_t value = is_free ? wanted : least_from(unknown, wanted, hi);
      values[order[fixed]] = value;
      atoms_.insert(atoms_.end(), {at_most(unknown, {value}), at_most({value}, unknown)});
    }
    return values;
  }

 private:
  std::int64_t pick(std::int64_t lo, std::int64_t hi) {
    constexpr std::uint64_t one_edge_in = 4;
    if (random_() % one_edge_in == 0) {
      return random_() % 2 == 0 ? lo : hi;
    }
    return narrowed(lo + Wide{random_()} % (Wide{hi} - lo + 1));
  }

  /// The least value in lo..hi that `term` can have. There must be one.
  std::int64_t least_from(Term term, std::int64_t lo, std::int64_t hi) {
    for (std::int64_t middle = lo; lo < hi; middle = std::midpoint(lo, hi)) {
      std::vector<Term> atoms = atoms_;
      atoms.insert(atoms.end(), {at_most({lo}, term), at_most(term, {middle})});
      if (solver_.solve(atoms)) {
        hi = middle;
      } else {
        lo = middle + 1;
      }
    }
    return lo;
  }

  Solver& solver_;
  std::mt19937_64 random_;
  std::vector<Term> atoms_;
};

}  // namespace

std::vector<ir::Arguments> random_assignments(const ir::Program& program, std::uint64_t first_seed,
                                              std::size_t count) {
  Constraints constraints(program.unknowns);
  const Union domain = assumed_domain(program, constraints);
  std::vector<ir::Arguments> assignments;
  while (assignments.size() < count) {
    assignments.push_back(Drawing(constraints.solver(), domain, first_seed + assignments.size()).draw());
  }
  return assignments;
}

}  // namespace trawl::checker::symbolic
