#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>

#include "checker/search.h"
#include "model/compile.h"
#include "model/interpreter/interpreter.h"
#include "properties/fairness.h"

namespace trawl::checker {
namespace {

using model::End;

/// Follows a lasso on the interpreter, with no reduction.
class Replay {
 public:
  explicit Replay(const ir::Program& program)
      : program_(program), interpreter_(program), fairness_(program) {}

  /// That it closes on the very same state, is fair, and keeps missing the goal.
  void check(const ir::Property& property, const PropertyFinding& finding) {
    const ir::Path& path = finding.path;
    state_ = program_.blank_state;
    model::Choices choices(path.init_choices);
    REQUIRE(interpreter_.run(program_.init, {}, state_.data(), choices).end == End::Done);
    const std::size_t loop_start = path.loop_start.value();
    for (std::size_t index = 0; index < loop_start; ++index) {
      take(path.moves[index]);
    }

    const ir::Bits start = state_;
    steps_.clear();
    std::set<bool> goals{holds(property.condition, finding.binding)};
    for (std::size_t index = loop_start; index < path.moves.size(); ++index) {
      take(path.moves[index]);
      goals.insert(holds(property.condition, finding.binding));
    }
    CHECK(state_ == start);
    CHECK((steps_.empty() ? demands().quiescent : properties::neglected(fairness_, steps_).empty()));
    CHECK(goals.contains(false));
    CHECK((property.form == ir::ProgressForm::EventuallyAlways || !goals.contains(true)));
  }

 private:
  bool holds(ir::FunctionId function, const ir::Arguments& binding) {
    return interpreter_.evaluate(function, binding, state_.data()).value != 0;
  }

  bool is_enabled(ir::InstanceId instance) {
    const ir::Arguments& arguments = program_.instances[instance].arguments;
    return interpreter_.evaluate(program_.action_of(instance).guard, arguments, state_.data()).end ==
           End::Done;
  }

  model::Outcome run(ir::InstanceId instance, ir::Bits& state, model::Choices& choices) {
    return interpreter_.run(program_.action_of(instance).body, program_.instances[instance].arguments,
                            state.data(), choices);
  }

  bool is_ready(ir::InstanceId instance) {
    model::Choices choices;
    do {
      ir::Bits next = state_;
      const model::Outcome outcome = run(instance, next, choices);
      if (!outcome.injected && outcome.end != End::Dropped && (outcome.end != End::Done || next != state_)) {
        return true;
      }
    } while (choices.advance());
    return false;
  }

  properties::Demands demands() {
    std::vector<properties::ReadyInstance> ready;
    for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
      if (is_enabled(instance) && is_ready(instance)) {
        ready.push_back(
            {.instance = instance, .unfinished = program_.pause_of(instance, state_.data()) != 0});
      }
    }
    return fairness_.demands(ready, program_.any_timer_runs(state_.data()));
  }

  void take(const ir::Move& move) {
    const bool is_time = move.instance == ir::time_passes;
    const ir::InstanceId instance = is_time ? program_.actions.back().first_instance : move.instance;
    for (std::int64_t left = is_time ? move.units : 1; left > 0; --left) {
      steps_.push_back({demands(), fairness_.taken_by(instance)});
      REQUIRE(is_enabled(instance));
      model::Choices choices(move.choices);
      REQUIRE(run(instance, state_, choices).end == End::Done);
      REQUIRE(choices.followed_script());
    }
  }

  const ir::Program& program_;
  model::Interpreter interpreter_;
  properties::Fairness fairness_;
  ir::Bits state_;
  std::vector<properties::CycleStep> steps_;
};

/// Searches a model whose properties are all of `progress`, and replays each counterexample.
SearchResult searched(const std::string& text, SearchOptions options = {}) {
  const model::Model model = model::compile(make_source("test.trawl", text));
  options.engine = EngineChoice::Interpreter;
  options.keep_going = true;
  SearchResult result = search(model.program, options);
  for (std::size_t index = 0; index < result.findings.size(); ++index) {
    if (result.findings[index].status == Status::Refuted) {
      Replay(model.program).check(model.program.properties[index], result.findings[index]);
    }
  }
  result.reduced_types.clear();
  return result;
}

std::vector<Status> statuses(const SearchResult& result) {
  std::vector<Status> all(result.findings.size());
  std::ranges::transform(result.findings, all.begin(), &PropertyFinding::status);
  return all;
}

std::size_t cycle_length(const PropertyFinding& finding) {
  return finding.path.moves.size() - finding.path.loop_start.value();
}

constexpr Status holds = Status::NoCounterexample;
constexpr Status refuted = Status::Refuted;

TEST_CASE("progress: the four forms differ on a run that passes the goal once and then blinks") {
  CHECK(statuses(searched(R"(
    var x: 0..3
    action next { x = x == 3 ? 2 : x + 1 }
    progress once: eventually x == 1
    progress again: always eventually x == 1
    progress blinks: always eventually x == 2
    progress settles: eventually always x == 2
    progress answered: x == 0 leadsto x == 1
    progress unanswered: x == 2 leadsto x == 1
  )")) == std::vector{holds, refuted, holds, refuted, holds, refuted});
}

TEST_CASE("progress: a run stands still only where nothing but optional actions is ready") {
  const SearchResult result = searched(R"(
    var x: 0..2
    action first when x == 0 { x = 1 }
    optional action second when x == 1 { x = 2 }
    progress starts: eventually x == 1
    progress ends: eventually x == 2
  )");
  REQUIRE(statuses(result) == std::vector{holds, refuted});
  CHECK(result.findings[1].path.moves.size() == 1);
  CHECK(cycle_length(result.findings[1]) == 0);
}

TEST_CASE("progress: a cycle that is unfair only to a cut leaves the property undecided") {
  CHECK(statuses(searched(R"(
    var x: bool
    action flip { x = !x }
    action finish { bound "no room" }
    progress never: eventually false
  )")) == std::vector{Status::Undecided});
}

TEST_CASE("progress: a state where the property fails to evaluate makes no run bad") {
  CHECK(statuses(searched(R"(
    var x: 0..1
    progress goal: eventually 1 / x == 5
    progress trigger: 1 / x == 5 leadsto false
  )")) == std::vector{holds, holds});
}

TEST_CASE("progress: ticks are merged, but not across the start of the loop") {
  const SearchResult result = searched(R"(
    var t: timer
    init { t.start(5) }
    urgent action again when t.expired { t.start(3) }
    progress never: eventually false
  )");
  const ir::Path& path = result.findings[0].path;
  REQUIRE(path.moves.size() == 3);
  CHECK(path.loop_start == 1);
  CHECK(path.moves[0].units == 2);
  CHECK(path.moves[1].units == 3);
}

TEST_CASE("progress: a step back to the same representative is a step, and the lasso closes on identities") {
  const SearchResult result = searched(R"(
    symmetric Peer[3]
    var holder: Peer
    init { choose p in Peer; holder = p }
    action pass { choose p in Peer where p != holder; holder = p }
    progress never: eventually false
    progress lets_go(p: Peer): holder == p leadsto holder != p
    progress visits(p: Peer): always eventually holder == p
  )");
  REQUIRE(statuses(result) == std::vector{refuted, holds, refuted});
  CHECK(cycle_length(result.findings[0]) == 2);
  CHECK(cycle_length(result.findings[2]) == 2);
}

TEST_CASE("progress: fairness tells apart instances that the quotient confuses") {
  // In the quotient some `work` is always taken, but only a run that takes both is fair, and that one ends.
  CHECK(statuses(searched(R"(
    symmetric Worker[2]
    var phase: [Worker]bool
    var started: set[Worker]
    action work(w: Worker) { started.add(w); phase[w] = !phase[w] }
    progress all_start: eventually started.len == 2
  )")) == std::vector{holds});
}

TEST_CASE("progress: fresh identities return after the fewest rounds") {
  const SearchResult result = searched(R"(
    symmetric Version[6]
    symmetric Uid[5]
    var version: ?Version
    var uid: ?Uid
    action replace { let v = fresh(Version); version = v; let u = fresh(Uid); uid = u }
    progress never: eventually false
  )");
  CHECK(cycle_length(result.findings[0]) == 2);
}

TEST_CASE("progress: a component that is too large to unfold still gives a lasso") {
  const SearchResult result = searched(R"(
    symmetric Worker[20]
    var arrived: set[Worker]
    action arrive(w: Worker) { arrived.add(w) }
    action release when arrived.len == 20 { arrived.clear() }
    progress never: eventually false
  )");
  CHECK(cycle_length(result.findings[0]) == 21);
}

const std::string wheels = R"(
  var a: 0..19
  var b: 0..19
  var c: 0..19
  var blink: bool
  optional action turn_a { a = (a + 1) % 20 }
  optional action turn_b { b = (b + 1) % 20 }
  optional action turn_c { c = (c + 1) % 20 }
  action flip { blink = !blink }
  progress blinks: always eventually blink
  progress rests: eventually always !blink
  progress returns: a + b + c == 40 leadsto a + b + c == 0
)";

TEST_CASE("progress: the lasso is short, and the same on any number of threads") {
  const auto instances = [](const PropertyFinding& finding) {
    std::vector<ir::InstanceId> all(finding.path.moves.size());
    std::ranges::transform(finding.path.moves, all.begin(), &ir::Move::instance);
    return all;
  };
  const PropertyFinding alone = searched(wheels, {.threads = 1}).findings[2];
  CHECK(alone.path.loop_start == 40);
  CHECK(cycle_length(alone) == 2);
  CHECK(instances(searched(wheels, {.threads = 4}).findings[2]) == instances(alone));
}

TEST_CASE("progress: a state limit proves nothing, but what was stored can refute") {
  const SearchResult result = searched(wheels, {.limits = {.states = 500}});
  CHECK(result.stop == Stop::StateLimit);
  CHECK(result.findings[0].status == Status::Open);
  CHECK(result.findings[1].status == refuted);
}

TEST_CASE("progress: a limit in a graph with pinned identities leaves the property open") {
  const SearchResult result = searched(R"(
    symmetric Worker[3]
    var steps: [Worker]0..9
    action work(w: Worker) when steps[w] < 9 { steps[w] += 1 }
    progress everyone: eventually all(w in Worker: steps[w] == 9)
    progress each(w: Worker): eventually steps[w] == 9
  )",
                                       {.limits = {.states = 300}});
  CHECK(result.states == 220);
  CHECK(result.stop == Stop::StateLimit);
  CHECK(statuses(result) == std::vector{holds, Status::Open});
}

/// A small model with an indexing type and a free one, and actions of every kind of fairness.
std::string random_model(std::mt19937& random) {
  const auto any_of = [&](const std::vector<const char*>& texts) { return texts[random() % texts.size()]; };
  const auto condition = [&] {
    return any_of({"pc[p] == 0", "pc[p] == 1", "pc[p] != 2", "owner == p", "owner != p", "owner == none",
                   "seen[p] != version", "any(q in P: q != p && pc[q] == 1)", "all(q in P: pc[q] != 2)",
                   "true"});
  };
  const auto effect = [&] {
    return any_of({"pc[p] = 0", "pc[p] = 1", "pc[p] = (pc[p] + 1) % 3", "owner = p", "owner = none",
                   "if true { choose q in P where q != p; owner = q }", "seen[p] = version",
                   "if true { let v = fresh(V); version = v }", "if owner != none { pc[owner] = 2 }"});
  };

  std::string text = fmt::format("symmetric P[{}]\n", 2 + random() % 2);
  text += "symmetric V[3]\nvar pc: [P]0..2\nvar owner: ?P\nvar version: ?V\nvar seen: [P]?V\n";
  for (auto action = 2 + random() % 3; action > 0; --action) {
    const std::array parts{any_of({"", "", "strong", "optional"}), condition(), effect(), effect()};
    text += fmt::format("{} action a{}(p: P) when {} {{ {}; {} }}\n", parts[0], action, parts[1], parts[2],
                        parts[3]);
  }
  text += fmt::format("progress some: always eventually any(p in P: {})\n", condition());
  text += fmt::format("progress every: eventually always all(p in P: {})\n", condition());
  text += fmt::format("progress each(p: P): {} leadsto ", condition());
  return text + condition();
}

TEST_CASE("progress: symmetry changes no verdict on random models, and every lasso replays") {
  std::mt19937 random(3);
  std::set<Status> seen;
  for (int round = 0; round < 100; ++round) {
    const std::string text = random_model(random);
    CAPTURE(text);
    const std::vector<Status> reduced = statuses(searched(text, {.threads = 1}));
    CHECK(reduced == statuses(searched(text, {.threads = 1, .symmetry = false})));
    seen.insert(reduced.begin(), reduced.end());
  }
  CHECK(seen.contains(holds));
  CHECK(seen.contains(refuted));
}

}  // namespace
}  // namespace trawl::checker
