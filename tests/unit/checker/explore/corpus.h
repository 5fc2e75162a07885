// For the tests that some other way of searching gives the result of the plain one.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "checker/search.h"
#include "model/base/read_source.h"
#include "model/compile.h"
#include "support/diagnostic.h"

namespace trawl::checker {

struct CorpusModel {
  std::string path;
  model::Model model;
};

inline SearchOptions plain_options(bool keep_going) {
  return {.threads = 1, .engine = EngineChoice::Interpreter, .shortcuts = false, .keep_going = keep_going};
}

/// The small models of tests/models that need no constraints and have no timed property.
inline const std::vector<CorpusModel>& corpus() {
  static const std::vector<CorpusModel> models = [] {
    std::vector<CorpusModel> found;
    SearchOptions probe = plain_options(true);
    probe.limits.states = 400;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/models")) {
      const std::string path = entry.path();
      if (!path.ends_with(".trawl") || path.find("/library/") != std::string::npos) {
        continue;
      }
      try {
        model::Model model = model::compile(model::read_source(path));
        const ir::Program& program = model.program;
        if (!program.needs_constraints() &&
            std::ranges::none_of(program.properties, &ir::Property::needs_monitor) &&
            search(program, probe).stop == Stop::Exhausted) {
          found.push_back({path, std::move(model)});
        }
      } catch (const InputError&) {
        continue;
      }
    }
    return found;
  }();
  return models;
}

inline void check_same_finding(const PropertyFinding& found, const PropertyFinding& wanted) {
  CHECK(found.status == wanted.status);
  CHECK(found.binding == wanted.binding);
  CHECK(found.path.init_choices == wanted.path.init_choices);
  CHECK(found.path.loop_start == wanted.path.loop_start);
  CHECK(std::ranges::equal(
      found.path.moves, wanted.path.moves, [](const ir::Move& left, const ir::Move& right) {
        return left.instance == right.instance && left.choices == right.choices && left.units == right.units;
      }));
}

inline void check_same_result(const SearchResult& found, const SearchResult& wanted) {
  CHECK(found.stop == wanted.stop);
  CHECK(found.states == wanted.states);
  CHECK(found.depth == wanted.depth);
  CHECK(found.cuts == wanted.cuts);
  CHECK(found.actions_ran == wanted.actions_ran);
  CHECK(found.premises_held == wanted.premises_held);
  check_same_finding(found.errors, wanted.errors);
  REQUIRE(found.findings.size() == wanted.findings.size());
  for (std::size_t index = 0; index < wanted.findings.size(); ++index) {
    check_same_finding(found.findings[index], wanted.findings[index]);
  }
}

}  // namespace trawl::checker
