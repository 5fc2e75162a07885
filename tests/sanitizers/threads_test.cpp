// Searches that give the sanitizers something to watch: growing tables, narrow and wide states, and limits.
#include "tests/unit/checker/explore/corpus.h"

namespace trawl::checker {
namespace {

/// 4^7 states, each `spare` bits wider than it needs to be.
model::Model counters(int spare) {
  const std::string text = "struct Cell { count: 0..3, spare: [0.." + std::to_string(spare) + R"(]bool }
      var cells: [0..6]Cell
      action raise(i: 0..6) when cells[i].count < 3 { cells[i].count += 1 }
      invariant unfinished: any(i in 0..6: cells[i].count < 3))";
  return model::compile(make_source("counters.trawl", text));
}

SearchOptions on_four_threads() {
  SearchOptions options = plain_options(true);
  options.threads = 4;
  return options;
}

TEST_CASE("four threads find every state, narrow or wide, and the shortest trace") {
  for (const int spare : {0, 60}) {
    CAPTURE(spare);
    const SearchResult result = search(counters(spare).program, on_four_threads());
    CHECK(result.states == 16'384);
    CHECK(result.findings.front().path.moves.size() == 21);
  }
}

TEST_CASE("a limit stops four threads in the middle of a level") {
  const model::Model model = counters(60);
  SearchOptions options = on_four_threads();
  options.limits = {.states = 3000};
  CHECK(search(model.program, options).stop == Stop::StateLimit);
  options.limits = {.memory = 200'000};
  CHECK(search(model.program, options).stop == Stop::MemoryLimit);
}

TEST_CASE("four threads give the result of one on every small model") {
  REQUIRE(corpus().size() > 50);
  for (const CorpusModel& each : corpus()) {
    CAPTURE(each.path);
    const ir::Program& program = each.model.program;
    check_same_result(search(program, on_four_threads()), search(program, plain_options(true)));
  }
}

}  // namespace
}  // namespace trawl::checker
