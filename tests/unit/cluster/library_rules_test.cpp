#include <doctest/doctest.h>

#include <climits>
#include <stdexcept>

#include "cluster/library/rules.h"
#include "model/functions.h"
#include "model/interpreter/interpreter.h"

namespace trawl::cluster::library {
namespace {

TEST_CASE("C++ gets the library's values, at any size that a manifest can have") {
  CHECK(deployment_surge({25, true}, 3) == 1);
  CHECK(deployment_surge({250, true}, 3) == 3);
  CHECK(deployment_unavailable({25, true}, {25, true}, 3) == 0);
  CHECK(deployment_unavailable({0, false}, {25, true}, 3) == 1);
  CHECK(desired_healthy({80, true}, false, 4) == 4);
  CHECK(desired_healthy({INT_MAX, false}, false, 4) == INT_MAX);
  CHECK(desired_healthy({1, false}, true, 3LL * INT_MAX) == 3LL * INT_MAX - 1);
  CHECK(!fits_quota(INT64_MAX, 1, INT64_MAX));
  CHECK(match_volume({.is_reserved_for_claim = true, .is_enough = true}) == VolumeMatch::Reservation);
  CHECK(match_volume({.is_free = true, .is_enough = true, .is_as_asked = true}) == VolumeMatch::Candidate);
  CHECK(match_volume({.is_free = true, .is_enough = true}) == VolumeMatch::Mismatch);
}

TEST_CASE("only a pure function can be called, and one that fails gives no value") {
  const model::PureFunctions functions(make_source("calls.trawl", R"(
    var n: 0..1
    fn share(total: int, parts: int) -> int { return total / parts }
    fn current() -> int { return n })"));
  model::Interpreter interpreter(functions.program());
  CHECK(functions.call(interpreter, "share", {7, 2}) == 3);
  CHECK_THROWS_AS(functions.call(interpreter, "share", {7, 0}), std::logic_error);
  CHECK_THROWS_AS(functions.call(interpreter, "share", {7}), std::logic_error);
  CHECK_THROWS_AS(functions.call(interpreter, "current", {}), std::logic_error);
}

}  // namespace
}  // namespace trawl::cluster::library
