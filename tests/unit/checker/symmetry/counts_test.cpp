// With symmetry on, a search keeps exactly one state of each class. The counts are TLC's.
#include <doctest/doctest.h>

#include "checker/search.h"
#include "model/base/read_source.h"
#include "model/compile.h"

namespace trawl::checker {
namespace {

std::uint64_t count_classes(const std::string& path, const model::Settings& settings) {
  const model::Model model = model::compile(model::read_source(path), settings);
  const SearchResult result = search(model.program, {.engine = EngineChoice::Interpreter, .symmetry = true});
  REQUIRE(result.stop == Stop::Exhausted);
  return result.states;
}

TEST_CASE("two-phase commit has its known numbers of classes") {
  const std::string path = "examples/classic/two_phase_commit.trawl";
  CHECK(count_classes(path, {.properties = {"atomic"}}) == 80);
  CHECK(count_classes(path, {.definitions = {{"participants", "5"}}, .properties = {"atomic"}}) == 314);
}

TEST_CASE("voting has its published number of classes over acceptors and values") {
  CHECK(count_classes("examples/classic/voting.trawl", {.properties = {"agreement"}}) == 77);
}

}  // namespace
}  // namespace trawl::checker
