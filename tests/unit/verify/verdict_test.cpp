#include "verify/verdict.h"

#include <doctest/doctest.h>

#include <array>

namespace trawl::verify {
namespace {

constexpr std::array all_verdicts{Verdict::Unknown, Verdict::Holds, Verdict::Violated};

TEST_CASE("what nobody has decided is unknown") {
  CHECK(Verdict{} == Verdict::Unknown);
  CHECK(Conjunction().verdict() == Verdict::Unknown);
  CHECK(by_proof(false) == Verdict::Unknown);
  CHECK(by_counterexample(false) == Verdict::Unknown);
}

TEST_CASE("a combination holds only if all of its parts do") {
  for (const Verdict first : all_verdicts) {
    for (const Verdict second : all_verdicts) {
      const bool all_hold = first == Verdict::Holds && second == Verdict::Holds;
      Conjunction whole;
      whole.add(first);
      whole.add(second);
      CHECK((whole.verdict() == Verdict::Holds) == all_hold);
      CHECK((whole.verdict() == Verdict::Violated) ==
            (first == Verdict::Violated || second == Verdict::Violated));
      CHECK((whichever(first, second) == Verdict::Holds) == all_hold);
      CHECK((whichever(first, second) == Verdict::Violated) ==
            (first == Verdict::Violated && second == Verdict::Violated));
    }
  }
}

}  // namespace
}  // namespace trawl::verify
