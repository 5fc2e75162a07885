// One step at a time is held back while others go first. The search starts from the end, since the last step
// that can still turn the run is the one nearest to the harm; any earlier one only sets the scene.
#include "counterexamples/races/races.h"

#include <algorithm>
#include <set>

#include "counterexamples/narrate/narrate.h"
#include "counterexamples/narrate/recording.h"
#include "counterexamples/story/staleness.h"

namespace trawl::counterexamples {
namespace {

Plan plan_of(const Trace& trace) {
  const ir::Program& program = trace.recording->program;
  const std::vector<NamedState>& snapshots = trace.recording->snapshots;
  Plan plan;
  for (std::size_t position = 0; position < trace.steps.size(); ++position) {
    PlannedStep step{.move = snapshots[position + 1].move,
                     .actor = ir::time_passes,
                     .injects = !trace.steps[position].faults.empty(),
                     .position = position};
    step.move.units = trace.steps[position].units;
    if (step.move.instance != ir::time_passes) {
      step.actor = declared_instance(program, step.move.instance);
      step.pause = program.pause_of(step.actor, snapshots[position].state.data());
    }
    plan.push_back(std::move(step));
  }
  return plan;
}

class RaceFinder {
 public:
  RaceFinder(const Trace& trace, const SavedRun& run, const ir::Property* property,
             const std::atomic<bool>* stop)
      : trace_(trace),
        program_(trace.recording->program),
        reruns_(program_, property, run.start.choices, stop),
        plan_(plan_of(trace)) {}

  RaceFindings run() {
    const RunFacts facts = facts_of(trace_);
    std::vector<Race> races;
    for (std::size_t position = 0; position < plan_.size() && !reruns_.is_spent(); ++position) {
      if (std::optional<Race> race =
              reads_stale(facts.steps[position]) ? fresh_read(position) : std::nullopt) {
        races.push_back(std::move(*race));
      }
    }
    for (const std::size_t position : suspects(facts)) {
      if (!races.empty() || reruns_.is_spent()) {
        break;
      }
      if (std::optional<Race> race = other_order(position)) {
        races.push_back(std::move(*race));
      }
    }
    const bool is_complete = !races.empty() || !reruns_.is_spent();
    return {std::move(races), is_complete};
  }

 private:
  [[nodiscard]] bool is_routine(const PlannedStep& step) const {
    return step.actor != ir::time_passes && program_.action_of(step.actor).is_routine;
  }

  /// The library's other optional actions, such as the loss of a watch, are a matter of timing.
  [[nodiscard]] bool is_disturbance(const PlannedStep& step) const {
    if (step.actor == ir::time_passes || step.pause != 0) {
      return false;
    }
    const ir::Action& action = program_.action_of(step.actor);
    return action.is_optional && (step.injects || !action.span.in_library());
  }

  [[nodiscard]] std::size_t pause_before(std::size_t position, ir::InstanceId actor) const {
    const Bits& state = trace_.recording->snapshots[position].state;
    return actor == ir::time_passes ? 0 : program_.pause_of(actor, state.data());
  }

  /// The steps to hold back, in order. A read that was overtaken before its reader acted, and the write that
  /// overtook it, are the likeliest.
  [[nodiscard]] std::vector<std::size_t> suspects(const RunFacts& facts) const {
    std::vector<std::size_t> positions;
    const auto add = [&](std::size_t position) {
      if (!is_routine(plan_[position]) && std::ranges::count(positions, position) == 0) {
        positions.push_back(position);
      }
    };
    for (std::size_t position = plan_.size(); position-- > 0;) {
      for (const OutdatedRead& read : facts.steps[position].outdated_reads) {
        if (read.bearing >= OutdatedRead::Bearing::Unknown && read.changed_in > position + 1) {
          add(read.changed_in - 1);
          add(position);
        }
      }
    }
    for (std::size_t position = plan_.size(); position-- > 0;) {
      add(position);
    }
    return positions;
  }

  [[nodiscard]] Plan steps_before(std::size_t position) const {
    return {plan_.begin(), plan_.begin() + static_cast<std::ptrdiff_t>(position)};
  }

  [[nodiscard]] Plan steps_after(std::size_t position) const {
    return {plan_.begin() + static_cast<std::ptrdiff_t>(position) + 1, plan_.end()};
  }

  /// Gives each of `steps` its position in the counterexample, if its actor takes it there after `position`.
  [[nodiscard]] Plan recognised(Plan steps, std::size_t position) const {
    Plan later = steps_after(position);
    for (PlannedStep& step : steps) {
      const auto next = std::ranges::find(later, step.actor, &PlannedStep::actor);
      if (next != later.end() && next->pause == step.pause && next->injects == step.injects &&
          next->move.units == step.move.units) {
        step.position = next->position;
        later.erase(next);
      }
    }
    return steps;
  }

  /// Runs the counterexample with `ahead` moved to just before `step`, or to just after it.
  Rerun run_with(const PlannedStep& step, const Plan& ahead, bool goes_before) {
    const std::size_t position = step.position.value();
    Plan plan = steps_before(position);
    std::ranges::copy(ahead, std::back_inserter(plan));
    plan.insert(goes_before ? plan.end() : plan.begin() + static_cast<std::ptrdiff_t>(position), step);
    std::ranges::copy_if(steps_after(position), std::back_inserter(plan), [&](const PlannedStep& later) {
      return std::ranges::count(ahead, later.position, &PlannedStep::position) == 0;
    });
    return reruns_.run(plan);
  }

  /// Whether the failure is avoided with `ahead` before the step, and only so.
  bool decides(Race::Kind kind, std::size_t position, const Plan& ahead) {
    const PlannedStep& step = plan_[position];
    const Rerun other = run_with(step, ahead, true);
    const auto first = other.taken_at.begin() + static_cast<std::ptrdiff_t>(position);
    // A user or a fault that is merely kept from acting has not lost a race.
    const bool must_stay = is_disturbance(step);
    if (kind == Race::Kind::Order && other.faults < std::ranges::count(plan_, true, &PlannedStep::injects)) {
      return false;
    }
    const auto last = first + std::ssize(ahead) + (must_stay ? 1 : 0);
    return other.ending == Ending::Holds && std::count(first, last, std::nullopt) == 0 &&
           run_with(step, ahead, false).ending == Ending::Fails;
  }

  /// Leaves out each of the steps that makes no difference.
  Plan fewest(std::size_t position, Plan ahead) {
    for (std::size_t index = ahead.size(); index-- > 0 && ahead.size() > 1;) {
      Plan fewer = ahead;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      if (decides(Race::Kind::Order, position, fewer)) {
        ahead = std::move(fewer);
      }
    }
    return ahead;
  }

  std::optional<Race> race_of(Race::Kind kind, const PlannedStep& step, const Plan& ahead) {
    const std::size_t position = step.position.value();
    const Rerun other = run_with(step, ahead, true);
    if (other.ending != Ending::Holds) {
      return std::nullopt;
    }
    Race race{.kind = kind,
              .step = position,
              .ahead = ahead,
              .other_run = narrate(program_, other.path, {.is_refuted = false}),
              .step_there = other.taken_at[position + ahead.size()]};
    race.other_run.values = trace_.values;
    // A delivery only passes on what somebody did, and that is the better name for the race.
    const bool is_all_routine =
        std::ranges::all_of(ahead, [this](const auto& each) { return is_routine(each); });
    for (std::size_t index = 0; index < ahead.size(); ++index) {
      if (is_all_routine || !is_routine(ahead[index])) {
        race.rival_there = other.taken_at[position + index].value();
        race.rival = ahead[index].position;
      }
    }
    return race;
  }

  std::optional<Race> fresh_read(std::size_t position) {
    const auto is_fresh = [](const std::optional<Race>& race) {
      return race && !(race->step_there && reads_stale(facts_of(race->other_run).steps[*race->step_there]));
    };
    const Plan before = steps_before(position);
    const Plan deliveries = recognised(reruns_.routine_steps(before), position);
    if (!deliveries.empty() && decides(Race::Kind::StaleRead, position, deliveries)) {
      if (auto race = race_of(Race::Kind::StaleRead, plan_[position], deliveries); is_fresh(race)) {
        return race;
      }
    }
    for (const PlannedStep& outcome : reruns_.other_outcomes(plan_[position], before)) {
      if (auto race = race_of(Race::Kind::StaleRead, outcome, {}); is_fresh(race)) {
        return race;
      }
    }
    return std::nullopt;
  }

  /// What could happen while a step waits, the plainest first: the next step of one other actor; the later
  /// steps of all the others; and what the others would do if left alone.
  std::vector<Plan> rival_runs(std::size_t position) {
    const ir::InstanceId held = plan_[position].actor;
    const Plan later = steps_after(position);
    std::vector<Plan> runs;
    std::set<ir::InstanceId> seen = {held};
    for (const PlannedStep& step : later) {
      if (seen.insert(step.actor).second && step.pause == pause_before(position, step.actor)) {
        runs.push_back({step});
      }
    }
    for (const Plan& wanted : {later, Plan()}) {
      runs.push_back(recognised(reruns_.steps_without(held, steps_before(position), wanted), position));
    }
    return runs;
  }

  std::optional<Race> other_order(std::size_t position) {
    for (const Plan& rivals : rival_runs(position)) {
      Plan ahead;
      for (const PlannedStep& step : rivals) {
        ahead.push_back(step);
        if (!reruns_.is_spent() && decides(Race::Kind::Order, position, ahead)) {
          return race_of(Race::Kind::Order, plan_[position], fewest(position, ahead));
        }
      }
    }
    return std::nullopt;
  }

  const Trace& trace_;
  const ir::Program& program_;
  Reruns reruns_;
  /// The counterexample as it is.
  Plan plan_;
};

}  // namespace

RaceFindings find_races(const Trace& trace, const SavedRun& run, const ir::Property* property,
                        const std::atomic<bool>* stop) {
  return RaceFinder(trace, run, property, stop).run();
}

}  // namespace trawl::counterexamples
