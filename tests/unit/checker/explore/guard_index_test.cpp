#include "checker/explore/guard_index.h"

#include <fmt/format.h>

#include <random>

#include "checker/explore/expander.h"
#include "tests/unit/checker/explore/corpus.h"

namespace trawl::checker {
namespace {

/// Returns how many guards it rules out in `state`.
std::size_t check_rules_out_only_idle_guards(const ir::Program& program, const GuardIndex& index,
                                             const ir::Bits& state) {
  ir::Bits candidates;
  index.find(state.data(), candidates);
  model::Interpreter interpreter(program);
  std::size_t ruled_out = 0;
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    if (model::read_bits(candidates.data(), instance, 1) == 0 && action.role != ir::ActionRole::Clock) {
      const model::Outcome outcome =
          interpreter.evaluate(action.guard, program.instances[instance].arguments, state.data());
      REQUIRE_MESSAGE(outcome.end == model::End::Dropped, action.full_name());
      ++ruled_out;
    }
  }
  REQUIRE(std::ranges::count(interpreter.premises_held(), 0) == std::ssize(program.premises));
  return ruled_out;
}

/// Along random runs, which start again where they get stuck.
std::size_t check_on_runs(const ir::Program& program, int steps) {
  const SearchOptions options;
  const Watchdog watchdog(options);
  const Engine engine(program, EngineChoice::Interpreter, watchdog);
  Expander expander(engine, nullptr);
  const GuardIndex index(program);
  std::mt19937 random(steps);
  std::size_t ruled_out = 0;
  for (ir::Bits state = program.blank_state; steps != 0; --steps) {
    ruled_out += check_rules_out_only_idle_guards(program, index, state);
    std::vector<ir::Bits> successors;
    expander.expand(state.data(), [&](Steps found) {
      for (const Step step : found) {
        if (step.end() == StepEnd::Changed) {
          successors.emplace_back(step.successor(), step.successor() + state.size());
        }
      }
    });
    state = successors.empty() ? program.blank_state : successors[random() % successors.size()];
  }
  return ruled_out;
}

std::string random_guard(std::mt19937& random, int depth) {
  const auto pick = [&](const std::vector<std::string>& texts) { return texts[random() % texts.size()]; };
  const auto number = [&] {
    return pick({"x", "y", "x", "y", "cells[i]", "x + 2", "3 - y", "y - i", "6 / x", "cells[x]", "twice(y)"});
  };
  const auto constant = [&] { return pick({"i", "i - 2", "0", "1", "2", "3", "-3"}); };
  if (depth == 0) {
    const std::string comparison = pick({" == ", " != ", " < ", " <= ", " > ", " >= "});
    return pick({number() + comparison + constant(), constant() + comparison + number(), "flag",
                 "is_at(" + constant() + ")", "who == i", "who == none", "i in marked"});
  }
  const std::string left = random_guard(random, depth - 1);
  const std::string connective = pick({" && ", " && ", " || ", " implies ", " == "});
  return pick({"", "", "!"}) + "((" + left + ")" + connective + "(" + random_guard(random, depth - 1) + "))";
}

TEST_CASE("the index rules out only guards that do nothing, in random guards") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must be the same each time.
  std::string text = R"(
    var x: 0..3
    var y: -3..3
    var flag: bool
    var who: ?0..2
    var cells: [0..2]0..2
    var marked: set[0..2]
    fn is_at(place: int) -> bool { return y == place }
    fn twice(n: int) -> int { return 2 * n }
    action stir(i: 0..2) {
      either { choose v in 0..3; x = v } or { choose v in -3..3; y = v } or { flag = !flag; who = none }
      or { who = i; marked.add(i) } or { choose v in 0..2; cells[i] = v } or { marked.remove(i) }
    }
    action pause(i: 0..2) when y == i { yield; yield }
  )";
  for (int action = 0; action < 300; ++action) {
    text += fmt::format("action a{}(i: 0..2) when {} {{ flag = flag }}\n", action,
                        random_guard(random, action % 3));
  }
  CHECK(check_on_runs(model::compile(make_source("test.trawl", text)).program, 400) > 60'000);
}

TEST_CASE("the index rules out only guards that do nothing, in the model tests") {
  std::size_t ruled_out = 0;
  for (const CorpusModel& entry : corpus()) {
    CAPTURE(entry.path);
    ruled_out += check_on_runs(entry.model.program, 20);
  }
  CHECK(ruled_out > 1000);
}

TEST_CASE("of many actions that each wait for one value, one is a candidate") {
  std::string text = "var stage: 1..301\n";
  for (int action = 1; action <= 300; ++action) {
    text += fmt::format("action a{0} when stage == {0} {{ stage += 1 }}\n", action);
  }
  const model::Model model = model::compile(make_source("test.trawl", text));
  const GuardIndex index(model.program);
  CHECK(index.is_selective());
  CHECK(check_rules_out_only_idle_guards(model.program, index, model.program.blank_state) == 299);
}

}  // namespace
}  // namespace trawl::checker
