#include "properties/fairness.h"

#include <doctest/doctest.h>

#include "model/ir/path.h"
#include "tests/unit/properties/actions.h"

namespace trawl::properties {
namespace {

constexpr ir::InstanceId weak = 0;
constexpr ir::InstanceId strong = 1;
constexpr ir::InstanceId optional = 2;
constexpr ir::InstanceId urgent = 3;
constexpr ir::InstanceId urgent_optional = 4;
constexpr ir::InstanceId clock = 5;

struct Actions {
  ir::Program program = tests::program_of({
      {},
      {.is_strong = true},
      {.is_optional = true},
      {.is_urgent = true},
      {.is_optional = true, .is_urgent = true},
      {.role = ir::ActionRole::Clock, .is_strong = true},
  });
  Fairness fairness{program};

  [[nodiscard]] Demands demands(const std::vector<ReadyInstance>& ready, bool timer_runs = false) const {
    return fairness.demands(ready, timer_runs);
  }
};

TEST_CASE_FIXTURE(Actions, "an optional instance is owed nothing until it has started") {
  CHECK(demands({{optional}}) == Demands{.quiescent = true});
  CHECK(demands({{.instance = optional, .unfinished = true}}) == Demands{{optional}, {optional}, false});
}

TEST_CASE_FIXTURE(Actions, "readiness through a cut prevents quiescence, but is not firm") {
  CHECK(demands({{.instance = weak, .only_by_cut_or_error = true}}) == Demands{{weak}, {}, false});
}

TEST_CASE_FIXTURE(Actions, "the clock is owed while a timer runs and nothing urgent is ready") {
  CHECK(demands({{weak}, {clock}}, true).owed == Obligations{weak, fairness.clock()});
  CHECK(demands({{urgent}, {clock}}, true).owed == Obligations{urgent});
  CHECK(fairness.is_strong(fairness.clock()));
  CHECK(fairness.taken_by(clock) == Obligations{fairness.clock()});
  CHECK(fairness.taken_by(ir::time_passes) == Obligations{fairness.clock()});
}

TEST_CASE_FIXTURE(Actions, "an urgent optional instance is owed a step only when it alone holds time back") {
  CHECK(demands({{urgent_optional}}, true).owed == Obligations{fairness.release_of_time()});
  CHECK(demands({{urgent}, {urgent_optional}}, true).owed == Obligations{urgent});
  CHECK(demands({{urgent_optional}}).quiescent);
  CHECK(fairness.taken_by(urgent) == Obligations{urgent, fairness.release_of_time()});
}

TEST_CASE_FIXTURE(Actions,
                  "a cycle neglects a weak obligation owed throughout, and a strong one owed at all") {
  const CycleStep both{demands({{weak}, {strong}}), {optional}};
  const CycleStep neither{demands({}), {optional}};
  const CycleStep takes_strong{demands({{weak}, {strong}}), {strong}};

  CHECK(neglected(fairness, std::vector{both, both}) == Obligations{weak, strong});
  CHECK(neglected(fairness, std::vector{both, neither}) == Obligations{strong});
  CHECK(neglected(fairness, std::vector{takes_strong, neither}).empty());
}

}  // namespace
}  // namespace trawl::properties
