#include "counterexamples/races/rerun.h"

#include <algorithm>
#include <map>
#include <utility>

#include "counterexamples/follow/obstacles.h"
#include "counterexamples/replay/run_monitor.h"
#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {
namespace {

using model::End;

/// What the experiments on one counterexample may cost: a few seconds.
constexpr std::uint64_t most_outcomes = 10'000'000;
constexpr std::size_t most_steps_after_plan = 1000;
/// The most steps that an actor, or the routine ones, take before the others get their turn.
constexpr std::size_t longest_turn = 50;
constexpr std::size_t most_other_outcomes = 16;

}  // namespace

/// One run, as it grows.
class Reruns::Runner {
 public:
  explicit Runner(Reruns& reruns)
      : reruns_(reruns),
        stepper_(reruns.stepper_),
        program_(stepper_.program()),
        property_(reruns.property_),
        monitor_(stepper_, property_) {
    Bits start = program_.blank_state;
    model::Choices choices(reruns.init_choices_);
    const bool fails = stepper_.interpreter().run(program_.init, {}, start.data(), choices).end != End::Done;
    states_.push_back(std::move(start));
    has_failed_ = fails || breaks_property();
  }

  [[nodiscard]] const Plan& steps() const { return steps_; }
  [[nodiscard]] Plan steps_from(std::size_t first) const {
    return {steps_.begin() + static_cast<std::ptrdiff_t>(first), steps_.end()};
  }
  [[nodiscard]] const Bits& state() const { return states_.back(); }

  [[nodiscard]] ir::Path path() const {
    ir::Path path{.init_choices = reruns_.init_choices_, .loop_start = loop_start_};
    std::ranges::transform(steps_, std::back_inserter(path.moves), &PlannedStep::move);
    return path;
  }

  void hold(ir::InstanceId actor) { held_ = actor; }

  /// For each step that could be taken, gives its index among the steps of the run's trace.
  std::vector<std::optional<std::size_t>> follow(const Plan& plan) {
    std::vector<std::optional<std::size_t>> taken_at;
    for (const PlannedStep& step : plan) {
      taken_at.push_back(take(step) ? std::optional(told_ - 1) : std::nullopt);
    }
    return taken_at;
  }

  bool take(const PlannedStep& step) {
    if (has_failed_ || step.actor == held_) {
      return false;
    }
    if (step.actor == ir::time_passes) {
      return wait(step.move.units);
    }
    if (step.pause != 0 && pause_of(step.actor) == 0) {
      return false;
    }
    Bits next = state();
    model::Choices script(step.move.choices);
    const model::Outcome outcome = stepper_.step(step.move.instance, next, script);
    if (script.followed_script() && outcome.injected == step.injects &&
        accept({step.move.instance, script.values()}, outcome, next)) {
      return true;
    }
    return (step.injects && take_any(step.actor, true)) || take_any(step.actor, false);
  }

  void catch_up() {
    const std::size_t limit = steps_.size() + longest_turn;
    const auto take_one = [this](ir::InstanceId instance) { return take_unprompted(instance); };
    while (steps_.size() < limit && std::ranges::any_of(reruns_.routine_, take_one)) {
    }
  }

  /// Goes on in rounds, with no new fault and no new optional action. Time passes only when a round leads to
  /// nothing new, so that nobody is slow. Returns whether the run came to stand still or to repeat itself.
  bool go_on(std::size_t most_steps) {
    const std::size_t limit = steps_.size() + most_steps;
    std::map<Bits, std::size_t> rounds;
    while (!has_failed_ && steps_.size() < limit && !reruns_.is_spent()) {
      const auto [round, is_new] = rounds.try_emplace(state(), steps_.size());
      if (!is_new && (last_wait_ > round->second || held_ == ir::time_passes ||
                      !wait(stepper_.time_to_expiry(state())))) {
        loop_start_ = round->second;
        return true;
      }
      if (is_new) {
        take_round();
      }
    }
    return false;
  }

  Ending finish() {
    has_failed_ = has_failed_ || has_closed_bad_loop();
    const bool has_ended = go_on(most_steps_after_plan);
    const Ending ending = has_failed_ ? Ending::Fails : has_ended ? ending_for_ever() : Ending::Unknown;
    return reruns_.is_spent() ? Ending::Unknown : ending;
  }

 private:
  [[nodiscard]] std::size_t pause_of(ir::InstanceId actor) const {
    return program_.pause_of(actor, state().data());
  }

  [[nodiscard]] bool is_progress() const {
    return property_ != nullptr && property_->kind == ir::PropertyKind::Progress;
  }

  /// A trap is costly to tell, and is never left, so it is looked for only at the end.
  bool breaks_property() {
    if (is_progress() || (property_ != nullptr && property_->is_built_in())) {
      return false;
    }
    return monitor_.observe(state(), states_.size() < 2 ? nullptr : &states_[states_.size() - 2]).has_value();
  }

  /// Work that is under way ends before new work begins, since overlap is what makes races.
  void take_round() {
    for (const bool may_begin : {false, true}) {
      catch_up();
      for (const ir::InstanceId actor : reruns_.actors_) {
        for (std::size_t turn = 0; turn < longest_turn; ++turn) {
          if ((pause_of(actor) == 0 && (!may_begin || turn > 0)) || !take_unprompted(actor)) {
            break;
          }
          catch_up();
        }
      }
    }
  }

  bool take_unprompted(ir::InstanceId actor) {
    return !has_failed_ && actor != held_ && !program_.starts_optional(actor, state().data()) &&
           take_any(actor, false);
  }

  bool take_any(ir::InstanceId actor, bool injects) {
    bool is_taken = false;
    stepper_.for_each_path(
        actor, Bits(state()),
        [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
          ++reruns_.outcomes_;
          is_taken = outcome.end != End::Dropped && outcome.injected == injects &&
                     accept({actor, choices.values()}, outcome, next);
          return !is_taken && !reruns_.is_spent();
        });
    return is_taken;
  }

  bool accept(ir::Move move, const model::Outcome& outcome, const Bits& next) {
    const bool fails = outcome.end == End::Failed && property_ == nullptr;
    if (!fails && (outcome.end != End::Done || next == state())) {
      return false;
    }
    const ir::InstanceId actor = declared_instance(program_, move.instance);
    if (program_.action_of(actor).role != ir::ActionRole::Monitor) {
      ++told_;
      is_waiting_ = false;
    }
    add({std::move(move), actor, pause_of(actor), outcome.injected}, fails ? state() : next, fails);
    return true;
  }

  bool wait(std::int64_t wanted) {
    std::int64_t left = wanted;
    while (left > 0 && !has_failed_) {
      const std::int64_t units = units_at_once(stepper_, state(), left);
      if (units == 0) {
        break;
      }
      left -= units;
      Bits later = state();
      stepper_.pass_time(later, units);
      told_ += std::exchange(is_waiting_, true) ? 0 : 1;
      last_wait_ = steps_.size() + 1;
      add({{.instance = ir::time_passes, .units = units}, ir::time_passes}, std::move(later), false);
    }
    return left < wanted;
  }

  void add(PlannedStep step, Bits next, bool fails) {
    ++reruns_.outcomes_;
    steps_.push_back(std::move(step));
    states_.push_back(std::move(next));
    has_failed_ = fails || breaks_property();
    for (const ir::InstanceId observer : reruns_.observers_) {
      take_unprompted(observer);
    }
  }

  bool is_bad_loop(std::size_t start) {
    ir::Path lasso = path();
    lasso.loop_start = start;
    for (std::size_t binding = 0; binding < property_->parameters.binding_count(); ++binding) {
      reruns_.outcomes_ += steps_.size() + (steps_.size() - start) * program_.instances.size();
      if (is_confirmed(stepper_, {lasso, {property_, property_->parameters.binding(binding)}})) {
        return true;
      }
    }
    return false;
  }

  /// An undisturbed run may well leave a loop that the plan has just closed.
  bool has_closed_bad_loop() {
    for (std::size_t start = 0; is_progress() && start < steps_.size(); ++start) {
      if (states_[start] == state() && is_bad_loop(start)) {
        return true;
      }
    }
    return false;
  }

  /// Of a run that stands still or repeats itself, and has not failed on its way.
  Ending ending_for_ever() {
    if (property_ == nullptr || property_->kind == ir::PropertyKind::Invariant ||
        property_->kind == ir::PropertyKind::Step) {
      return Ending::Holds;
    }
    if (is_progress() ? is_bad_loop(loop_start_.value_or(0))
                      : monitor_.observe(state(), nullptr).has_value()) {
      return Ending::Fails;
    }
    if (loop_start_ == steps_.size()) {
      return stepper_.demands(state()).quiescent ? Ending::Holds : Ending::Unknown;
    }
    // A run that never rests says nothing for a property about rest, nor an unfair one for any.
    properties::Obligations neglected = neglected_by_loop(stepper_, path());
    std::erase(neglected, stepper_.fairness().repetition());
    return neglected.empty() && (is_progress() || rests_in_loop()) ? Ending::Holds : Ending::Unknown;
  }

  bool rests_in_loop() {
    return std::any_of(states_.begin() + static_cast<std::ptrdiff_t>(loop_start_.value_or(0)), states_.end(),
                       [this](const Bits& state) { return stepper_.demands(state).between_rounds; });
  }

  Reruns& reruns_;
  Stepper& stepper_;
  const ir::Program& program_;
  const ir::Property* property_;
  RunMonitor monitor_;
  std::optional<ir::InstanceId> held_;
  Plan steps_;
  /// The initial state, and the one after each step.
  std::vector<Bits> states_;
  /// The length of the run's trace, which joins waits and leaves out observers.
  std::size_t told_ = 0;
  bool is_waiting_ = false;
  /// The length of the run when time last passed.
  std::size_t last_wait_ = 0;
  std::optional<std::size_t> loop_start_;
  bool has_failed_ = false;
};

Reruns::Reruns(const ir::Program& program, const ir::Property* property, ir::Arguments init_choices,
               const std::atomic<bool>* stop)
    : stepper_(program, stop, property),
      property_(property),
      init_choices_(std::move(init_choices)),
      stop_(stop) {
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    if (action.role == ir::ActionRole::Monitor) {
      (action.is_optional ? openers_ : observers_).push_back(instance);
    } else if (action.role == ir::ActionRole::Declared) {
      (action.is_routine ? routine_ : actors_).push_back(instance);
    }
  }
}

bool Reruns::is_spent() const {
  return outcomes_ > most_outcomes || (stop_ != nullptr && *stop_);
}

Rerun Reruns::run(const Plan& plan) {
  Runner runner(*this);
  Rerun rerun{.taken_at = runner.follow(plan)};
  const std::size_t planned = runner.steps().size();
  rerun.ending = runner.finish();
  rerun.path = runner.path();
  rerun.faults = std::ranges::count(runner.steps(), true, &PlannedStep::injects);
  if (!openers_.empty() && rerun.ending == Ending::Holds) {
    Plan whole = plan;
    std::ranges::copy(runner.steps_from(planned), std::back_inserter(whole));
    rerun.ending = with_each_window(whole);
  }
  return rerun;
}

/// The observer of a timed property sees a violation only if it opens its window at the right step.
Ending Reruns::with_each_window(const Plan& plan) {
  Ending ending = Ending::Holds;
  Runner unobserved(*this);
  for (auto next = plan.begin(); !is_spent(); unobserved.take(*next++)) {
    for (const ir::InstanceId opener : openers_) {
      Runner runner = unobserved;
      if (!runner.take({.move = {opener}, .actor = opener})) {
        continue;
      }
      runner.follow({next, plan.end()});
      const Ending observed = runner.finish();
      if (observed == Ending::Fails) {
        return observed;
      }
      ending = std::min(ending, observed);
    }
    if (next == plan.end()) {
      return ending;
    }
  }
  return Ending::Unknown;
}

Plan Reruns::steps_without(ir::InstanceId held, const Plan& before, const Plan& wanted) {
  Runner runner(*this);
  runner.follow(before);
  const std::size_t first = runner.steps().size();
  runner.hold(held);
  runner.follow(wanted);
  runner.go_on(longest_turn);
  Plan steps = runner.steps_from(first);
  steps.resize(std::min(steps.size(), longest_turn));
  return steps;
}

Plan Reruns::routine_steps(const Plan& before) {
  Runner runner(*this);
  runner.follow(before);
  const std::size_t first = runner.steps().size();
  runner.catch_up();
  return runner.steps_from(first);
}

Plan Reruns::other_outcomes(const PlannedStep& step, const Plan& before) {
  Runner runner(*this);
  runner.follow(before);
  Plan others;
  stepper_.for_each_path(step.move.instance, runner.state(),
                         [&](const model::Outcome& outcome, const Bits&, const model::Choices& choices) {
                           ++outcomes_;
                           if (outcome.end == End::Done && (step.injects || !outcome.injected) &&
                               choices.values() != step.move.choices) {
                             others.push_back(step);
                             others.back().move.choices = choices.values();
                             others.back().injects = outcome.injected;
                           }
                           return others.size() < most_other_outcomes && !is_spent();
                         });
  return others;
}

}  // namespace trawl::counterexamples
