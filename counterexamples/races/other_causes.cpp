#include "counterexamples/races/other_causes.h"

#include <fmt/format.h>

#include <algorithm>

#include "counterexamples/follow/any_run.h"
#include "counterexamples/narrate/recording.h"

namespace trawl::counterexamples {
namespace {

using model::End;

std::string place_key(const Span& span) {
  return span.source == nullptr ? "" : fmt::format("{}:{}", span.source->path(), span.begin);
}

StepSite site_of(const ir::Program& program, ir::InstanceId actor, std::size_t pause) {
  if (actor == ir::time_passes) {
    return {"time"};
  }
  const ir::Action& action = program.action_of(actor);
  return {action.full_name(), pause == 0 ? "" : place_key(action.pauses[pause - 1])};
}

StepSite site_in(const Bits& state, const ir::Program& program, ir::InstanceId instance) {
  if (instance == ir::time_passes) {
    return site_of(program, instance, 0);
  }
  const ir::InstanceId actor = declared_instance(program, instance);
  return site_of(program, actor, program.pause_of(actor, state.data()));
}

class NotePlaces : public model::Narrator {
 public:
  void show(const ir::Note& /*note*/, std::size_t /*hole*/, std::int64_t /*value*/, const ir::Word* /*words*/,
            std::size_t /*offset*/) override {}
  void injected(std::size_t /*fault*/) override {}
  void read(std::size_t /*offset*/, std::size_t /*width*/) override {}
  void note(const ir::Note& note) override { places.push_back(place_key(note.span)); }

  std::vector<std::string> places;
};

std::vector<std::string> notes_of(Stepper& stepper, const ir::Move& move, Bits state) {
  NotePlaces notes;
  model::Choices choices(move.choices);
  stepper.step(move.instance, state, choices, &notes);
  return std::move(notes.places);
}

StepSite site_of_step(const Recording& recording, std::size_t step) {
  return site_in(recording.snapshots[step].state, recording.program,
                 recording.snapshots[step + 1].move.instance);
}

Exclusion exclusion_of(const Recording& recording, const Race& race) {
  Exclusion exclusion{Exclusion::Kind::StaleCache, site_of_step(recording, race.step)};
  if (race.kind == Race::Kind::Order) {
    exclusion.kind = Exclusion::Kind::Overtaking;
    for (const PlannedStep& step : race.ahead) {
      exclusion.rivals.push_back(site_of(recording.program, step.actor, step.pause));
    }
    // Two actors at one site would wait for each other, and no run would get past it.
    if (std::ranges::count(exclusion.rivals, exclusion.site) != std::ssize(exclusion.rivals)) {
      std::erase(exclusion.rivals, exclusion.site);
    }
  } else if (race.ahead.empty()) {
    Stepper stepper(recording.program);
    const auto notes_in = [&](const Recording& run) {
      return notes_of(stepper, run.snapshots[race.step + 1].move, run.snapshots[race.step].state);
    };
    exclusion.kind = Exclusion::Kind::StaleAnswer;
    exclusion.notes = notes_in(recording);
    for (const std::string& note :
         race.step_there ? notes_in(*race.other_run.recording) : std::vector<std::string>()) {
      std::erase(exclusion.notes, note);
    }
  }
  return exclusion;
}

/// The runs that no exclusion forbids. A point's `position` counts the faults on the way to it.
class RemainingRuns {
 public:
  RemainingRuns(Stepper& stepper, const ir::Property* property, const std::vector<Exclusion>& exclusions,
                std::size_t most_faults, std::uint64_t most_states, const std::atomic<bool>* stop)
      : stepper_(stepper),
        program_(stepper.program()),
        property_(property),
        exclusions_(exclusions),
        most_faults_(most_faults),
        states_left_(most_states),
        stop_(stop) {}

  std::optional<Followed> search() {
    return any_failing_run(stepper_, property_,
                           {starts(), [this](const AlignedState& from) { return hops(from); }});
  }

  bool needs_more_faults = false;
  bool needs_more_states = false;
  bool met_cut = false;

 private:
  std::vector<AlignedMove> starts() {
    std::vector<AlignedMove> starts;
    model::Choices choices;
    do {
      Bits state = program_.blank_state;
      const model::Outcome outcome = stepper_.interpreter().run(program_.init, {}, state.data(), choices);
      add({.choices = choices.values()}, outcome, {program_.blank_state}, state, starts);
    } while (!is_stopped() && choices.advance());
    return starts;
  }

  std::vector<AlignedMove> hops(const AlignedState& from) {
    std::vector<AlignedMove> hops;
    if (states_left_ == 0 || is_stopped()) {
      needs_more_states = true;
      return hops;
    }
    --states_left_;
    for (ir::InstanceId instance = 0; instance < program_.instances.size() && !from.failed; ++instance) {
      if (program_.action_of(instance).role == ir::ActionRole::Clock) {
        continue;
      }
      stepper_.for_each_path(
          instance, from.state,
          [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
            if (outcome.end != End::Dropped) {
              add({instance, choices.values()}, outcome, from, next, hops);
            }
            return !is_stopped();
          });
    }
    if (!from.failed && stepper_.time_can_pass(from.state)) {
      hops.push_back({ir::Move{.instance = ir::time_passes, .units = 1}, from});
      stepper_.pass_time(hops.back().to.state, 1);
    }
    std::vector<AlignedMove> allowed;
    std::ranges::remove_copy_if(hops, std::back_inserter(allowed),
                                [&](const AlignedMove& hop) { return is_excluded(from, hop, hops); });
    return allowed;
  }

  void add(ir::Move move, const model::Outcome& outcome, const AlignedState& from, const Bits& next,
           std::vector<AlignedMove>& hops) {
    const bool fails = outcome.end == End::Failed && property_ == nullptr;
    const std::size_t faults = from.position + (outcome.injected ? 1 : 0);
    met_cut = met_cut || (outcome.end == End::Cut && !program_.sites[outcome.site].allowed);
    if (faults > most_faults_) {
      needs_more_faults = needs_more_faults || outcome.end != End::Dropped;
    } else if (fails || outcome.end == End::Done) {
      hops.push_back(
          {std::move(move), {.state = fails ? from.state : next, .position = faults, .failed = fails}});
    }
  }

  [[nodiscard]] bool is_stopped() const { return stop_ != nullptr && *stop_; }

  /// `possible` has every hop from the same point.
  bool is_excluded(const AlignedState& from, const AlignedMove& hop,
                   const std::vector<AlignedMove>& possible) {
    const StepSite site = site_in(from.state, program_, hop.move->instance);
    return std::ranges::any_of(exclusions_, [&](const Exclusion& exclusion) {
      if (exclusion.site != site) {
        return false;
      }
      switch (exclusion.kind) {
        case Exclusion::Kind::Step:
          return true;
        case Exclusion::Kind::Fault:
          return hop.to.position > from.position;
        case Exclusion::Kind::StaleAnswer: {
          const std::vector<std::string> notes = notes_of(stepper_, *hop.move, from.state);
          return std::ranges::find_first_of(notes, exclusion.notes) != notes.end();
        }
        case Exclusion::Kind::StaleCache:
        case Exclusion::Kind::Overtaking:
          break;
      }
      return std::ranges::any_of(possible, [&](const AlignedMove& other) {
        return other.to.state != from.state && actor_of(other) != actor_of(hop) &&
               has_priority(exclusion, from.state, actor_of(other));
      });
    });
  }

  [[nodiscard]] ir::InstanceId actor_of(const AlignedMove& hop) const {
    const ir::InstanceId instance = hop.move->instance;
    return instance == ir::time_passes ? instance : declared_instance(program_, instance);
  }

  [[nodiscard]] bool has_priority(const Exclusion& exclusion, const Bits& state, ir::InstanceId actor) const {
    if (exclusion.kind == Exclusion::Kind::StaleCache) {
      return actor != ir::time_passes && program_.action_of(actor).is_routine;
    }
    return std::ranges::count(exclusion.rivals, site_in(state, program_, actor)) != 0;
  }

  Stepper& stepper_;
  const ir::Program& program_;
  const ir::Property* property_;
  const std::vector<Exclusion>& exclusions_;
  std::size_t most_faults_;
  std::uint64_t states_left_;
  const std::atomic<bool>* stop_;
};

}  // namespace

std::vector<Exclusion> exclusions_of(const Trace& trace, const std::vector<Race>& races) {
  const Recording& recording = *trace.recording;
  std::vector<Exclusion> exclusions;
  std::ranges::transform(races, std::back_inserter(exclusions),
                         [&](const Race& race) { return exclusion_of(recording, race); });
  for (std::size_t step = trace.steps.size(); exclusions.empty() && step-- > 0;) {
    if (!trace.steps[step].faults.empty()) {
      exclusions.push_back({Exclusion::Kind::Fault, site_of_step(recording, step)});
    }
  }
  for (std::size_t step = trace.steps.size(); exclusions.empty() && step-- > 0;) {
    const ir::InstanceId instance = recording.snapshots[step + 1].move.instance;
    if (instance != ir::time_passes && !recording.program.action_of(instance).is_routine) {
      exclusions.push_back({Exclusion::Kind::Step, site_of_step(recording, step)});
    }
  }
  return exclusions;
}

OtherCause find_other_cause(const ir::Program& program, const ir::Property* property,
                            const std::vector<Exclusion>& known, std::uint64_t most_states,
                            const std::atomic<bool>* stop) {
  // A loop is looked for only once a search has ended, so small searches come first.
  constexpr std::uint64_t first_states = 2000;
  constexpr std::uint64_t growth = 8;
  Stepper stepper(program, stop, property);
  std::size_t faults = 0;
  for (std::uint64_t states = std::min(first_states, most_states);;) {
    RemainingRuns runs(stepper, property, known, faults, states, stop);
    std::optional<Followed> found = runs.search();
    if (stop != nullptr && *stop) {
      return {};
    }
    if (found) {
      return found->path ? OtherCause{Counterexample{std::move(*found->path), found->claim}} : OtherCause();
    }
    if (runs.needs_more_states && states < most_states) {
      states = std::min(states * growth, most_states);
    } else if (runs.needs_more_faults) {
      ++faults;
    } else {
      return {.is_exhaustive = !runs.needs_more_states && !runs.met_cut};
    }
  }
}

}  // namespace trawl::counterexamples
