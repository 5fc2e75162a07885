#include <doctest/doctest.h>

#include <string>

#include "checker/search.h"
#include "model/compile.h"
#include "support/diagnostic.h"
#include "tests/unit/checker/explore/corpus.h"

namespace trawl::checker {
namespace {

SearchResult searched(const std::string& text, const SearchOptions& options = {.keep_going = true}) {
  const model::Model model =
      model::compile(make_source("test.trawl", text), {}, {.time = model::TimeChoice::Ticks});
  return search(model.program, options);
}

std::vector<ir::InstanceId> instances_of(const PropertyFinding& finding) {
  std::vector<ir::InstanceId> instances;
  instances.reserve(finding.path.moves.size());
  for (const ir::Move& move : finding.path.moves) {
    instances.push_back(move.instance);
  }
  return instances;
}

constexpr const char* counters = R"(
  var count: [0..4]0..7
  action raise(i: 0..4) when count[i] < 7 { count[i] += 1 }
  invariant low: sum(i in 0..4: count[i]) < 17
  invariant sane: count[0] <= 7
)";

TEST_CASE("a counterexample is shortest, and the same on any number of threads") {
  const SearchResult alone = searched(counters, {.threads = 1, .keep_going = true});
  const SearchResult together = searched(counters, {.threads = 3, .keep_going = true});
  CHECK(alone.states == 32768);
  CHECK(together.states == 32768);
  CHECK(together.depth == 35);
  CHECK(alone.findings[0].path.moves.size() == 17);
  CHECK(instances_of(alone.findings[0]) == instances_of(together.findings[0]));
  CHECK(together.findings[1].status == Status::NoCounterexample);
}

TEST_CASE("the shortcuts change no result") {
  const auto compare = [](const ir::Program& program) {
    SearchOptions options = plain_options(true);
    const SearchResult plain = search(program, options);
    options.shortcuts = true;
    check_same_result(search(program, options), plain);
  };
  for (const CorpusModel& entry : corpus()) {
    CAPTURE(entry.path);
    compare(entry.model.program);
  }
  // Enough instances for an index of the guards, with a clock that urgent ones hold back.
  compare(model::compile(make_source("test.trawl", R"(
    var x: 0..299
    var wait: timer
    action next(from: 0..298) when x == from && !wait.running { x += 1; wait.start(2) }
    urgent action skip(from: 0..9) when x == 10 * from && wait.running { x += 2 }
    invariant low: x < 200
  )"),
                         {}, {.time = model::TimeChoice::Ticks})
              .program);
}

TEST_CASE("only the states that are admitted are stored, and the search is then incomplete") {
  const SearchResult result =
      searched(counters, {.admits = [](const std::uint64_t* state) { return *state < 64; }});
  CHECK(result.states == 64);
  CHECK(result.stop == Stop::StateLimit);
  CHECK(result.findings[1].status == Status::Open);
}

TEST_CASE("a model error can end a search that would keep going") {
  const char* const text = "var x: 0..9  action up when x < 9 { x += 1 }  action slip when x == 3 { x += 9 }";
  CHECK(searched(text).stop == Stop::Exhausted);
  CHECK(searched(text, {.keep_going = true, .ends_at_error = true}).stop == Stop::Violation);
}

TEST_CASE("the search ends with the level of the first violation, and leaves the rest open") {
  const SearchResult result = searched(counters, {});
  CHECK(result.stop == Stop::Violation);
  CHECK(result.depth == 17);
  CHECK(result.findings[0].status == Status::Refuted);
  CHECK(result.findings[1].status == Status::Open);
  CHECK(result.errors.status == Status::Open);
}

TEST_CASE("a property that fails in a state is a shorter error than a step that fails from its level") {
  const SearchResult result = searched(R"(
    var x: 0..2
    action pick when x == 0 { choose v in 1..2; x = v }
    action overflow when x == 1 { x += 5 }
    invariant divides: 4 / (2 - x) > 0
  )");
  REQUIRE(result.errors.path.moves.size() == 1);
  CHECK(result.errors.path.moves[0].choices == ir::Arguments{2});
  CHECK(result.findings[0].status == Status::NoCounterexample);
}

TEST_CASE("an error in init has the choices that lead to it") {
  const SearchResult result = searched("var x: 0..2  init { choose v in 0..4; x = v }");
  CHECK(result.states == 3);
  CHECK(result.errors.status == Status::Refuted);
  CHECK(result.errors.path.init_choices == ir::Arguments{3});
  CHECK_THROWS_AS(searched("init { require false }"), InputError);
}

TEST_CASE("urgent actions hold the clock back, and units of time are merged") {
  const SearchResult result = searched(R"(
    var short: timer
    var long: timer
    var rang: bool
    init { short.start(3); long.start(4) }
    urgent action ring when short.expired { short.stop(); rang = true }
    invariant in_order: long.expired implies rang
    invariant silent: !rang
  )");
  CHECK(result.findings[0].status == Status::NoCounterexample);
  REQUIRE(instances_of(result.findings[1]) == std::vector<ir::InstanceId>{ir::time_passes, 0});
  CHECK(result.findings[1].path.moves[0].units == 3);
}

TEST_CASE("under symmetry a witness covers its orbit, and a binding names the identity that acted") {
  const SearchResult result = searched(R"(
    symmetric Pod[3]
    var stage: [Pod]0..2
    action advance(p: Pod) when stage[p] < 2 && all(q in Pod: q == p || stage[q] == 0) { stage[p] += 1 }
    reachable each(p: Pod): stage[p] == 2
    reachable both(p: Pod, q: Pod): stage[p] == 2 && stage[q] == 2
    invariant early(p: Pod): stage[p] < 2
  )");
  CHECK(result.states == 3);
  CHECK(result.findings[0].status == Status::Witnessed);
  CHECK(result.findings[1].status == Status::Unwitnessed);
  CHECK(result.findings[1].binding == ir::Arguments{1, 2});
  const auto actor = static_cast<ir::InstanceId>(result.findings[2].binding.at(0) - 1);
  CHECK(instances_of(result.findings[2]) == std::vector{actor, actor});
}

TEST_CASE("a limit of exactly the states that there are is not met") {
  CHECK(searched(counters, {.keep_going = true, .limits = {.states = 32768}}).stop == Stop::Exhausted);
  const SearchResult result = searched(counters, {.keep_going = true, .limits = {.states = 32767}});
  CHECK(result.stop == Stop::StateLimit);
  CHECK(result.findings[0].status == Status::Refuted);
  CHECK(result.findings[1].status == Status::Open);
}

TEST_CASE("limits end a step, or an init, that would take for ever") {
  const std::string declarations = "var x: 0..1099511627775  invariant fine: x >= 0\n";
  const std::atomic<bool> interrupt = true;
  for (const EngineChoice engine : {EngineChoice::Interpreter, EngineChoice::Native}) {
    for (const std::string opening : {"action pick", "init"}) {
      CAPTURE(opening);
      const auto stop_of = [&](const std::string& body, const Limits& limits) {
        const SearchResult result =
            searched(declarations + opening + body, {.engine = engine, .limits = limits});
        CHECK(result.findings[0].status == Status::Open);
        CHECK(result.errors.status == Status::Open);
        return result.stop;
      };
      // With constant bounds, these would be refused before the search.
      const std::string fruitful = " { choose v in x..1099511627775; x = v }";
      CHECK(stop_of(fruitful, {.states = 1000}) == Stop::StateLimit);
      CHECK(stop_of(fruitful, {.memory = 1 << 20}) == Stop::MemoryLimit);
      CHECK(stop_of(fruitful, {.memory = 1}) == Stop::MemoryLimit);
      CHECK(stop_of(fruitful, {.interrupt = &interrupt}) == Stop::Interrupted);
      for (const char* barren : {" { for v in x..1099511627775 { require v >= x } }",
                                 " { choose v in x..1099511627775 where v < x; x = v }"}) {
        const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
        CHECK(stop_of(barren, {.deadline = soon}) == Stop::TimeLimit);
      }
    }
  }
}

}  // namespace
}  // namespace trawl::checker
