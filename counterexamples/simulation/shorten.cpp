// Delta debugging. Stretches of the run are left out, from long ones to single steps and then pairs, and the
// rest is run again as well as it can be: a step that is no longer possible is skipped, and one whose
// choices no longer fit takes another outcome. What is kept is always a real run that ends in a violation.
// If that is a loop, each trial goes on with two more rounds of it, and is searched for a loop of its own.
#include "counterexamples/simulation/shorten.h"

#include <algorithm>
#include <map>

#include "counterexamples/simulation/bad_loop.h"

namespace trawl::counterexamples {
namespace {

using model::End;
using Moves = std::vector<ir::Move>;

constexpr std::uint64_t most_steps = 3'000'000;
constexpr std::size_t longest_for_pairs = 80;
constexpr int most_outcomes = 64;
/// Looking for a loop costs about this many steps for each state.
constexpr std::uint64_t steps_to_find_loop = 20;

Moves without(Moves moves, std::size_t begin, std::size_t end) {
  moves.erase(moves.begin() + static_cast<std::ptrdiff_t>(begin),
              moves.begin() + static_cast<std::ptrdiff_t>(std::min(end, moves.size())));
  return moves;
}

class Shortener {
 public:
  Shortener(const ir::Program& program, Counterexample counterexample, const std::atomic<bool>* stop)
      : stepper_(program),
        monitor_(stepper_, counterexample.claim.property),
        stop_(stop),
        best_(std::move(counterexample)) {
    model::Choices choices(best_.path.init_choices);
    initial_ = program.blank_state;
    stepper_.interpreter().run(program.init, {}, initial_.data(), choices);
  }

  Counterexample run() {
    for (std::size_t before = length() + 1; length() != 0 && length() < before;) {
      before = length();
      remove_detours();
      for (std::size_t stretch = (length() + 1) / 2; stretch > 0; stretch /= 2) {
        remove_stretches(stretch);
      }
      remove_pairs();
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] std::size_t length() const { return best_.path.moves.size(); }
  [[nodiscard]] bool has_time() const { return steps_ < most_steps && (stop_ == nullptr || !*stop_); }

  /// Leaves out what lies between two visits to one state.
  void remove_detours() {
    rerun(best_.path.moves);
    std::map<Bits, std::size_t> last_visit;
    for (std::size_t moment = 0; moment + 1 < states_.size(); ++moment) {
      last_visit[states_[moment]] = moment;
    }
    Moves build;
    for (std::size_t moment = 0; moment + 1 < states_.size(); ++moment) {
      moment = last_visit[states_[moment]];
      build.push_back(path_.moves[moment]);
    }
    try_moves(build);
  }

  void remove_stretches(std::size_t stretch) {
    for (std::size_t begin = 0; begin < length() && has_time();) {
      begin += try_moves(without(best_.path.moves, begin, begin + stretch)) ? 0 : stretch;
    }
  }

  void remove_pairs() {
    for (std::size_t first = 0; first < length() && length() <= longest_for_pairs; ++first) {
      for (std::size_t second = first + 1; second < length() && has_time(); ++second) {
        try_moves(without(without(best_.path.moves, second, second + 1), first, first + 1));
      }
    }
  }

  bool try_moves(Moves moves) {
    const Moves loop = without(best_.path.moves, 0, best_.path.loop_start.value_or(length()));
    for (int round = 0; round < 2; ++round) {
      moves.insert(moves.end(), loop.begin(), loop.end());
    }
    std::optional<Counterexample> found;
    if (const std::optional<PathClaim> claim = rerun(moves)) {
      found = ending_here(path_, *claim);
    } else if (!loop.empty()) {
      steps_ += steps_to_find_loop * states_.size();
      found = find_bad_loop(stepper_.program(), *monitor_.property(), path_, states_, stop_);
    }
    if (!found || found->path.moves.size() >= length()) {
      return false;
    }
    best_ = std::move(*found);
    return true;
  }

  /// Leaves the run, up to its first violation, in `path_` and `states_`.
  std::optional<PathClaim> rerun(const Moves& moves) {
    path_ = {.init_choices = best_.path.init_choices};
    states_ = {initial_};
    monitor_.restart();
    claim_ = monitor_.observe(initial_, nullptr);
    for (auto move = moves.begin(); move != moves.end() && !claim_; ++move) {
      ++steps_;
      if (move->instance == ir::time_passes) {
        wait(move->units);
      } else {
        act(*move);
      }
    }
    return claim_;
  }

  void wait(std::int64_t left) {
    while (left > 0 && !claim_) {
      const std::int64_t units = units_at_once(stepper_, states_.back(), left);
      if (units == 0) {
        return;
      }
      Bits later = states_.back();
      stepper_.pass_time(later, units);
      take({.instance = ir::time_passes, .units = units}, std::move(later));
      left -= units;
    }
  }

  void act(const ir::Move& move) {
    const Bits state = states_.back();
    const auto accept = [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
      const bool fails = outcome.end == End::Failed && monitor_.property() == nullptr;
      if (fails || outcome.end == End::Done) {
        take({move.instance, choices.values()}, fails ? state : next);
        claim_ = fails ? PathClaim() : claim_;
      }
      return fails || outcome.end == End::Done;
    };
    model::Choices script(move.choices);
    Bits next = state;
    if (!accept(stepper_.step(move.instance, next, script), next, script)) {
      int tried = 0;
      stepper_.for_each_path(
          move.instance, state,
          [&](const model::Outcome& outcome, const Bits& other, const model::Choices& choices) {
            return (outcome.injected || !accept(outcome, other, choices)) && ++tried < most_outcomes;
          });
    }
  }

  void take(ir::Move move, Bits state) {
    claim_ = monitor_.observe(state, &states_.back());
    path_.moves.push_back(std::move(move));
    states_.push_back(std::move(state));
  }

  Stepper stepper_;
  RunMonitor monitor_;
  const std::atomic<bool>* stop_;
  Counterexample best_;
  Bits initial_;
  std::uint64_t steps_ = 0;

  ir::Path path_;
  std::vector<Bits> states_;
  std::optional<PathClaim> claim_;
};

}  // namespace

Counterexample shorten(const ir::Program& program, Counterexample counterexample,
                       const std::atomic<bool>* stop) {
  return Shortener(program, std::move(counterexample), stop).run();
}

}  // namespace trawl::counterexamples
