// Compares the symbolic search with the explicit one, run once for each assignment.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "checker/search.h"
#include "checker/symbolic/assignments.h"
#include "checker/symbolic/values/constraints.h"
#include "model/compile.h"
#include "model/interpreter/interpreter.h"

namespace trawl::checker::symbolic::testing {

inline ir::Program with_constraints(const std::string& text) {
  return model::compile(make_source("test.trawl", text), {}, {.time = model::TimeChoice::Constraints})
      .program;
}

inline ir::Program with_ticks(const ir::Program& symbolic, const Assignment& values) {
  model::Settings settings;
  for (std::size_t unknown = 0; unknown < values.size(); ++unknown) {
    settings.definitions.push_back({symbolic.unknowns[unknown].name, std::to_string(values[unknown])});
  }
  return model::compile(symbolic.source, settings, {.time = model::TimeChoice::Ticks}).program;
}

inline SearchResult solve(const ir::Program& program, unsigned threads = 1) {
  return checker::search(program, {.threads = threads, .engine = EngineChoice::Interpreter, .regions = true});
}

/// Those of the properties, and then that of `no_errors`.
inline std::vector<PropertyFinding> all_findings(const SearchResult& result) {
  std::vector<PropertyFinding> findings = result.findings;
  findings.push_back(result.errors);
  return findings;
}

inline bool fails(const PropertyFinding& finding) {
  return finding.status == Status::Refuted || finding.status == Status::Unwitnessed;
}

/// Every move must be possible, only the last may fail, and a loop must close.
inline void require_replay(const ir::Program& symbolic, const ir::Path& path) {
  const ir::Program program = with_ticks(symbolic, path.values);
  model::Interpreter interpreter(program);
  model::Bits state = program.blank_state;
  model::End end = model::End::Done;
  const auto run = [&](ir::FunctionId function, const ir::Arguments& arguments, const ir::Arguments& script) {
    model::Choices choices(script);
    end = interpreter.run(function, arguments, state.data(), choices).end;
    REQUIRE(choices.followed_script());
    REQUIRE((end == model::End::Done || end == model::End::Failed));
  };
  run(program.init, {}, path.init_choices);

  std::vector<model::Bits> states{state};
  for (const ir::Move& move : path.moves) {
    const bool waits = move.instance == ir::time_passes;
    const ir::Instance& instance = waits ? program.instances.back() : program.instances[move.instance];
    for (std::int64_t turn = 0; turn < (waits ? move.units : 1); ++turn) {
      REQUIRE(end == model::End::Done);
      run(program.actions[instance.action].guard, instance.arguments, {});
      run(program.actions[instance.action].body, instance.arguments, move.choices);
    }
    states.push_back(state);
  }
  if (path.loop_start) {
    REQUIRE(states.at(*path.loop_start) == state);
  }
}

/// Returns the regions' texts, that of `no_errors` last.
inline std::vector<std::string> checked_regions(const std::string& text) {
  const ir::Program program = with_constraints(text);
  const SearchResult result = solve(program);
  REQUIRE(result.stop == Stop::Exhausted);
  const std::vector<PropertyFinding> findings = all_findings(result);

  Constraints constraints(program.unknowns);
  std::vector<bool> has_failed(findings.size());
  const std::vector<Assignment> assignments = list_assignments(program, 1000).value();
  for (const Assignment& values : assignments) {
    const std::vector<PropertyFinding> expected = all_findings(solve(with_ticks(program, values)));
    for (std::size_t number = 0; number < findings.size(); ++number) {
      const PropertyFinding& finding = findings[number];
      REQUIRE(finding.holds_when);
      const std::string& smt2 = finding.holds_when->smt2;
      INFO("property ", number, " holds when ", smt2);
      const bool holds =
          constraints.solver().smallest_where(constraints.only(values)->atoms, smt2, true).has_value();
      REQUIRE(holds != fails(expected[number]));
      if (!holds && !has_failed[number]) {
        has_failed[number] = true;
        REQUIRE((finding.status == Status::Refuted ? finding.path.values : finding.values) == values);
      }
    }
  }

  std::vector<std::string> texts;
  for (std::size_t number = 0; number < findings.size(); ++number) {
    REQUIRE(fails(findings[number]) == has_failed[number]);
    if (findings[number].status == Status::Refuted) {
      require_replay(program, findings[number].path);
    }
    texts.push_back(findings[number].holds_when->text);
  }
  return texts;
}

}  // namespace trawl::checker::symbolic::testing
