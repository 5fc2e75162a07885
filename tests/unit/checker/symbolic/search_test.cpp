#include "support/diagnostic.h"
#include "tests/unit/checker/symbolic/oracle.h"

namespace trawl::checker::symbolic::testing {
namespace {

using Texts = std::vector<std::string>;

std::string fischer(int processes, int longest) {
  const std::string range = "1.." + std::to_string(longest);
  return "symbolic write_time: " + range + "\nsymbolic wait_time: " + range + "\nsymmetric Proc[" +
         std::to_string(processes) + R"(]
    enum Pc { Idle, Writing, Waiting, Critical }
    var lock: ?Proc
    component Contender[p: Proc] {
      var pc: Pc
      var clock: timer
      action look when pc == Idle && lock == none { pc = Writing; clock.start(0..write_time) }
      urgent action write when pc == Writing && clock.expired { lock = p; pc = Waiting; clock.start(wait_time) }
      action verify when pc == Waiting && clock.expired { clock.stop(); pc = lock == p ? Critical : Idle }
      action leave when pc == Critical { lock = none; pc = Idle }
    }
    invariant exclusive: count(p in Proc: Contender[p].pc == Critical) <= 1
    reachable enters(p: Proc): Contender[p].pc == Critical
  )";
}

TEST_CASE("symbolic: Fischer's protocol is solved under symmetry, and its trace has actual identities") {
  CHECK(checked_regions(fischer(3, 3)) == Texts{"wait_time > write_time", "true", "true"});
}

TEST_CASE("symbolic: the result is the same on any number of threads") {
  const ir::Program program = with_constraints(fischer(3, 3'600'000));
  const SearchResult alone = solve(program, 1);
  const SearchResult shared = solve(program, 4);
  CHECK(alone.states == shared.states);
  CHECK(alone.findings[0].holds_when->text == "wait_time > write_time");
  const std::vector<ir::Move>& moves = alone.findings[0].path.moves;
  REQUIRE(moves.size() == shared.findings[0].path.moves.size());
  for (std::size_t move = 0; move < moves.size(); ++move) {
    CHECK(moves[move].instance == shared.findings[0].path.moves[move].instance);
    CHECK(moves[move].choices == shared.findings[0].path.moves[move].choices);
  }
}

TEST_CASE("symbolic: a filter on a choice may depend on an unknown") {
  CHECK(checked_regions(R"(
    symbolic least: 0..5
    var picked: 0..4
    action pick when picked == 0 { choose n in 1..4 where n >= least; picked = n }
    invariant not_two: picked != 2
    final done: picked > 0
  )") == Texts{"least >= 3", "least <= 4", "true"});
}

TEST_CASE("symbolic: a range of durations may be negative, zero or empty") {
  CHECK(checked_regions(R"(
    symbolic lo: -1..2
    symbolic hi: -1..2
    var t: timer
    action go when t.stopped { t.start(lo..hi) }
    step never_at_once: old(t.stopped) implies !t.expired
    reachable runs: t.running
  )")
            .back() == "lo >= 0");
}

TEST_CASE("symbolic: a step property sees each unit of the clock") {
  CHECK(checked_regions(R"(
    symbolic d: 1..3
    var t: timer
    init { t.start(d) }
    step short: old(t.running) implies t.expired
  )") == Texts{"d <= 1", "true"});
}

TEST_CASE("symbolic: an urgent restart lets time pass only while it would change nothing") {
  CHECK(checked_regions(R"(
    symbolic d: 1..3
    var fed: timer
    var other: timer
    init { fed.start(d); other.start(3) }
    urgent action feed when fed.running { fed.start(d) }
    invariant alive: !fed.expired
    progress time_passes: eventually other.expired
  )") == Texts{"d >= 2", "true", "true"});
}

TEST_CASE("symbolic: a cycle is fair to the clock only if time can pass on it") {
  CHECK(checked_regions(R"(
    symbolic d: 1..3
    var dog: timer
    var flip: bool
    init { dog.start(d) }
    optional action feed when dog.running { dog.start(d); flip = !flip }
    progress bites: eventually dog.expired
  )") == Texts{"d <= 1", "true"});
}

TEST_CASE("symbolic: restarts that change nothing make no cycle") {
  CHECK(checked_regions(R"(
    symbolic d: 1..3
    symbolic limit: 1..3
    var beat: timer
    var deadline: timer
    init { beat.start(d); deadline.start(limit) }
    action heartbeat when beat.running { beat.start(d) }
    progress stops: eventually beat.expired
    progress ends: eventually deadline.expired
  )") == Texts{"d <= 1", "true", "true"});
}

TEST_CASE("symbolic: a lasso closes on the units left, and on identities") {
  CHECK(checked_regions(R"(
    symbolic period: 1..3
    symmetric Node[2]
    var holder: ?Node
    var turn: timer
    var other: timer
    init { turn.start(period); other.start(2) }
    urgent action pass when turn.expired { choose n in Node where n != holder; holder = n; turn.start(period) }
    urgent action again when other.expired { other.start(2) }
    progress keeps(n: Node): eventually always holder == n
    progress served(n: Node): always eventually holder == n
  )") == Texts{"false", "true", "true"});
}

TEST_CASE("symbolic: a missing witness is reported for the assignment with the mildest cuts") {
  const SearchResult result = solve(with_constraints(R"(
    symbolic n: 1..3
    var found: bool
    action look { if n == 1 { bound "too far" } else { found = n == 3 } }
    reachable finds: found
  )"));
  CHECK(result.findings[0].status == Status::Unwitnessed);
  CHECK(result.findings[0].values == Assignment{2});
  CHECK(result.findings[0].cuts_met == CutsMet::None);
}

TEST_CASE("symbolic: an action or a premise counts only under values that reach it") {
  const SearchResult result = solve(with_constraints(R"(
    symbolic n: 1..4
    var low: bool
    var never: bool
    action fall when n <= 2 { low = true }
    action rise when low && n > 2 { never = true }
    invariant vacuous: low && n > 2 implies never
  )"));
  CHECK(result.actions_ran == std::vector{true, false});
  CHECK(result.premises_held == std::vector{false});
}

TEST_CASE("symbolic: bad assumptions and missing initial states are input errors") {
  const auto message_for = [](const std::string& text) -> std::string {
    try {
      solve(with_constraints(text));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  CHECK(
      message_for("symbolic n: 1..9\nassume n > 5\nassume n < 3\nassume n < 2").starts_with("test.trawl:3:"));
  CHECK(message_for("symbolic n: 1..9\nvar b: bool\ninit { require n != 4 }").find("n = 4") !=
        std::string::npos);
}

TEST_CASE("symbolic: a search that never converges names its timers and keeps its violations") {
  const SearchResult result = solve(with_constraints(R"(
    symbolic period: 1..1000000
    symbolic patience: 1..1000000
    var poll: timer
    var deadline: timer
    init { poll.start(period); deadline.start(patience) }
    urgent action again when poll.expired && deadline.running { poll.start(period) }
    invariant in_time: !deadline.expired
  )"));
  CHECK(result.stop == Stop::Undecidable);
  CHECK(result.stop_detail.find("poll") != std::string::npos);
  CHECK(result.stop_detail.find("deadline") != std::string::npos);
  CHECK(result.findings[0].status == Status::Refuted);
  CHECK(result.errors.status == Status::Open);
  CHECK_FALSE(result.errors.holds_when);
}

}  // namespace
}  // namespace trawl::checker::symbolic::testing
