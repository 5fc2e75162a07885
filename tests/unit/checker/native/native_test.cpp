#include <doctest/doctest.h>
#include <fmt/format.h>

#include <deque>
#include <set>
#include <string>

#include "checker/explore/expander.h"
#include "model/compile.h"

namespace trawl::checker {
namespace {

/// Everything that an engine says about one state.
struct Answer {
  /// Each step's label, and then its successor if it has one.
  std::vector<ir::Bits> steps;
  std::vector<Truth> truths;

  bool operator==(const Answer&) const = default;
};

Answer ask(Expander& expander, const ir::Program& program, const ir::Bits& state) {
  Answer answer;
  expander.expand(state.data(), [&](Steps steps) {
    for (const Step step : steps) {
      ir::Bits& record = answer.steps.emplace_back(
          1, Step::label(step.instance(), step.end(), step.injected(), step.site()));
      if (step.end() == StepEnd::Changed || step.end() == StepEnd::Unchanged) {
        record.insert(record.end(), step.successor(), step.successor() + state.size());
      }
    }
  });
  for (const ir::Property& property : program.properties) {
    for (std::size_t number = 0; number < property.parameters.binding_count(); ++number) {
      answer.truths.push_back(expander.evaluate(property.condition, property.parameters.binding(number),
                                                state.data(), program.blank_state.data()));
    }
  }
  return answer;
}

/// Compares the engines on the first states that the blank one leads to.
void check_engines_agree(const std::string& text) {
  const model::Model model = model::compile(make_source("test.trawl", text));
  const ir::Program& program = model.program;
  const SearchOptions options;
  const Watchdog watchdog(options);
  const Engine interpreting(program, EngineChoice::Interpreter, watchdog);
  const Engine compiled(program, EngineChoice::Native, watchdog, true);
  REQUIRE(compiled.native() != nullptr);
  Expander reference(interpreting, nullptr);
  Expander native(compiled, nullptr);

  std::set<ir::Bits> seen;
  std::deque<ir::Bits> waiting{program.blank_state};
  for (int expanded = 0; expanded < 60 && !waiting.empty(); ++expanded, waiting.pop_front()) {
    const Answer expected = ask(reference, program, waiting.front());
    REQUIRE(ask(native, program, waiting.front()) == expected);
    for (const ir::Bits& record : expected.steps) {
      if (record.size() > 1 && seen.size() < 1000 && seen.emplace(record.begin() + 1, record.end()).second) {
        waiting.emplace_back(record.begin() + 1, record.end());
      }
    }
  }
  CHECK(seen.size() > 1);
}

TEST_CASE("native code agrees on arithmetic, errors, cuts and faults") {
  check_engines_agree(R"(
    var x: -9..9
    var log: queue[-9..9, 2]
    fault slip = 1
    action mix(d: -2..2) { choose v in -3..3 where v != x; x = max(x * v, -12) / d + min(v % 2, d) }
    action huge { let big = x * 4611686018427387904; x = big % 7 }
    action keep { either { log.push(x) } or { inject slip; log.push(0) } or { yield; log.pop() } }
    step slow(d: 0..1): (x - old(x)) / d < 3
  )");
}

TEST_CASE("native code agrees on fields that straddle words, at any width") {
  for (const int cells : {1, 3, 7, 40}) {
    CAPTURE(cells);
    check_engines_agree(fmt::format(R"(
      type Key = 0..{}
      struct Cell {{ small: 0..4, large: 0..8589934591 }}
      const table: [0..2]0..4 = [4, 0, 3]
      var flag: bool
      var cells: [Key]Cell
      var copy: [Key]Cell
      var marked: set[0..{}]
      action fill(k: Key) {{ cells[k] = Cell(small: table[k % 3], large: 8589934591 - k); marked.add(9 * k) }}
      action shift(k: Key) when k > 0 {{ cells[k - 1] = cells[k] }}
      action save when copy != cells {{ let saved = cells; copy = saved; flag = marked.len % 2 == 1 }}
      action forget {{ marked.clear() }}
      invariant few: marked.len < 2 || copy == cells
    )",
                                    cells - 1, 9 * cells));
  }
}

TEST_CASE(
    "native code agrees when there are too many instances to copy, and more steps than its buffer holds") {
  check_engines_agree(R"(
    var x: 0..9999
    action jump(a: 3..52, b: bool, c: -20..19) when (x + a) % 7 != 0 { x = a * 100 + c + (b ? 40 : 0) }
  )");
}

TEST_CASE("native code agrees on a program so large that it is first compiled quickly") {
  std::string text = "var x: 0..999\nvar y: [0..9]0..99\n";
  for (int action = 0; action < 250; ++action) {
    text += fmt::format(
        "action a{0} when x % 250 == {0} {{ y[x % 10] = (y[{1}] + x) % 101; x = (x * 7 + 1) % 1000 }}\n",
        action, action % 10);
  }
  check_engines_agree(text);
}

TEST_CASE("native code agrees on the narrowest field that can straddle words") {
  check_engines_agree(R"(
    var flag: bool
    var cells: [0..39]0..3
    action fill(k: 0..39) { choose place in 0..39 where place == k; cells[place] = 3; flag = true }
  )");
}

TEST_CASE("native code agrees when an index picks the instances") {
  check_engines_agree(R"(
    var x: 0..999
    var y: 0..3
    action jump(from: 0..999, far: bool) when x == from && 6 / y > 1 { choose by in 1..2; x = (x + by + (far ? 7 : 0)) % 1000 }
    action turn { y = (y + 1) % 4 }
  )");
}

}  // namespace
}  // namespace trawl::checker
