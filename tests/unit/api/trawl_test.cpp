#include <doctest/doctest.h>
#include <trawl/trawl.h>

namespace {

using trawl::Model;
using trawl::Verdict;

constexpr const char* counter = R"(const limit = 2
var n: 0..9
action up when n < limit { n += 1; note "counts to {n}" }
invariant small "Below three": n < 3
invariant modest: n < 5
variant high { limit = 9 }
)";

Model high_counter() {
  return Model::parse(counter, "counter.trawl", {.variant = "high"});
}

TEST_CASE("a model that holds has no trace") {
  const Model model = Model::parse(counter, "counter.trawl");
  CHECK(model.variants() == std::vector<std::string>{"high"});
  const trawl::Result result = model.check({.max_time = std::chrono::milliseconds::max()});
  CHECK(result.verdict == Verdict::Holds);
  CHECK(result.states == 3);
  CHECK(result.properties.back().name == "no_errors");
  CHECK_FALSE(result.property("small").trace.has_value());
  CHECK_THROWS_AS(static_cast<void>(result.property("tiny")), std::out_of_range);
}

TEST_CASE("a model with nothing to check does not hold") {
  CHECK_THROWS_AS(static_cast<void>(Model::parse("", "empty.trawl").check()), trawl::Error);
}

TEST_CASE("a result says what it covers") {
  const std::string text = std::string(counter) + R"(fault crash = 0
fault unused = 0
optional action fall { inject crash; n = 0 }
simplification "counting is instant"
waive modest
)";
  const trawl::Result result = Model::parse(text, "counter.trawl", {.faults = 2}).check();
  CHECK(result.verdict == Verdict::Holds);
  CHECK(result.faults == std::map<std::string, std::int64_t>{{"crash", 2}});
  CHECK(result.faults_in_all == 2);
  CHECK(result.simplifications == std::vector<std::string>{"counting is instant"});
  CHECK(result.waived == std::vector<std::string>{"modest"});
}

TEST_CASE("a trace outlives its model, and tells each step") {
  const trawl::Result result = high_counter().check();
  CHECK(result.verdict == Verdict::Violated);
  CHECK(result.property("modest").verdict == Verdict::Unknown);
  const trawl::Trace& trace = result.property("small").trace.value();
  REQUIRE(trace.steps.size() == 3);
  const trawl::Step& last = trace.steps.back();
  CHECK(last.action == "up");
  CHECK(last.line == 3);
  CHECK(last.notes == std::vector<std::string>{"counts to 3"});
  CHECK(last.changes.at(0).before == "2");
  CHECK(last.changes.at(0).after == "3");
  CHECK(trace.text.find("counts to 3") != std::string::npos);
}

TEST_CASE("settings and options reach the search") {
  CHECK(high_counter().check({.keep_going = true}).property("modest").verdict == Verdict::Violated);
  const trawl::Settings lowered{.variant = "high", .definitions = {{"limit", "4"}}, .properties = {"modest"}};
  CHECK(Model::parse(counter, "counter.trawl", lowered).check().verdict == Verdict::Holds);
}

TEST_CASE("a search that is cut short is never a pass") {
  const Model endless = Model::parse("var on: [0..39]bool action flip(i: 0..39) { on[i] = true }", "m.trawl");
  const std::atomic<bool> stop = true;
  for (const trawl::Options& options :
       {trawl::Options{.max_states = 100}, {.max_time = std::chrono::milliseconds(1)}, {.stop = &stop}}) {
    const trawl::Result result = endless.check(options);
    CHECK(result.verdict == Verdict::Unknown);
    CHECK_FALSE(result.incomplete_because.empty());
  }
}

TEST_CASE("a model on the library loads from its file") {
  const Model model = Model::load("examples/incidents/two_pods.trawl", {.variant = "reported"});
  CHECK(model.check().property("no_surplus").verdict == Verdict::Violated);
}

TEST_CASE("bad input is an Error with its place") {
  CHECK_THROWS_WITH_AS(Model::parse("var n: Nope", "m.trawl"), doctest::Contains("m.trawl:1:8: error"),
                       trawl::Error);
  CHECK_THROWS_AS(Model::load("no/such.trawl"), trawl::Error);
  CHECK_THROWS_AS(Model::parse(counter, "m.trawl", {.variant = "low"}), trawl::Error);
}

}  // namespace
