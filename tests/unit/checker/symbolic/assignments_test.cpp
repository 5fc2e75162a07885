#include <random>

#include "tests/unit/checker/symbolic/oracle.h"

namespace trawl::checker::symbolic::testing {
namespace {

const char* const lease = "symbolic lease: 1..8\nsymbolic deadline: 1..6\nsymbolic pause: 0..2\n";

std::string fitted(bool (*holds)(const Assignment&)) {
  const ir::Program program = with_constraints(lease);
  std::vector<Assignment> holding;
  std::vector<Assignment> failing;
  const std::vector<Assignment> all = list_assignments(program, 144).value();
  for (const Assignment& values : all) {
    (holds(values) ? holding : failing).push_back(values);
  }
  return region_of(program, holding, failing).text;
}

TEST_CASE("assignments: they are listed in order, up to a cap") {
  const ir::Program program = with_constraints("symbolic a: 1..3\nsymbolic b: 1..2\nassume a != b");
  CHECK(list_assignments(program, 4) == std::vector<Assignment>{{1, 2}, {2, 1}, {3, 1}, {3, 2}});
  CHECK_FALSE(list_assignments(program, 3));
}

TEST_CASE("assignments: a set of them becomes the rule that a person would write") {
  CHECK(fitted([](const Assignment&) { return true; }) == "true");
  CHECK(fitted([](const Assignment&) { return false; }) == "false");
  CHECK(fitted([](const Assignment& v) { return v[0] > v[1] + v[2]; }) == "lease > deadline + pause");
  CHECK(fitted([](const Assignment& v) { return v[0] >= 2 * v[1]; }) == "lease >= 2 * deadline");
  CHECK(fitted([](const Assignment& v) { return v[0] != v[1]; }) == "lease != deadline");
}

TEST_CASE("assignments: a region is compared with a condition within the assumptions") {
  ir::Program program = with_constraints(std::string(lease) + "assume pause >= 1\nassume lease > deadline");
  const ir::FunctionId condition = program.assumptions.back().condition;
  program.assumptions.pop_back();
  CHECK_FALSE(find_disagreement(program, {.smt2 = "(or (= pause 0) (>= lease (+ deadline 1)))"}, condition));
  const auto difference = find_disagreement(program, {.smt2 = "(> lease (+ deadline pause))"}, condition);
  REQUIRE(difference);
  CHECK(difference->values == Assignment{2, 1, 1});
  CHECK_FALSE(difference->in_region);
}

TEST_CASE("solver: it finds the first solution of random systems, as trying every point does") {
  const std::vector<ir::Unknown> unknowns{{"a", -3, 6}, {"b", 0, 5}, {"c", 1, 7}};
  Solver solver(unknowns);
  std::mt19937 random(7);
  const auto small = [&] { return static_cast<std::int64_t>(random() % 13) - 6; };
  for (int round = 0; round < 500; ++round) {
    Constraint system;
    while (system.atoms.size() < 4) {
      system.atoms.push_back(Term::of_form(std::vector{3 * small(), small(), small(), small()}));
    }
    std::optional<Assignment> first;
    for (std::int64_t point = 0; point < 420 && !first; ++point) {
      const Assignment values{point / 42 - 3, point / 7 % 6, point % 7 + 1};
      first = system.contains(values) ? std::optional(values) : std::nullopt;
    }
    REQUIRE(solver.smallest(system.atoms) == first);
  }
}

TEST_CASE("solver: Z3 decides a system whose integer solutions are far apart") {
  const std::vector<ir::Unknown> unknowns{{"a", 1, 1'000'000}, {"b", 1, 1'000'000}};
  Solver solver(unknowns);
  const Term equation = Term::of_form(std::vector<std::int64_t>{0, 997, -1009});
  CHECK(solver.smallest(std::vector{equation, Term{} - equation}) == Assignment{1009, 997});
  CHECK(solver.calls() > 0);
}

}  // namespace
}  // namespace trawl::checker::symbolic::testing
