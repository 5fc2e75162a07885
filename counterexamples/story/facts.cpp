#include "counterexamples/story/facts.h"

#include <algorithm>
#include <map>

#include "counterexamples/saved/saved_trace.h"
#include "counterexamples/story/calls.h"
#include "counterexamples/story/cast.h"
#include "counterexamples/story/hindsight.h"
#include "counterexamples/story/needless_faults.h"
#include "counterexamples/story/verdict_facts.h"

namespace trawl::counterexamples {
namespace {

class FactFinder {
 public:
  explicit FactFinder(const Trace& trace)
      : trace_(trace),
        recording_(*trace.recording),
        program_(recording_.program),
        vocabulary_(recording_),
        cast_(recording_, vocabulary_),
        watched_(watch_steps(recording_)) {}

  RunFacts find() {
    find_start();
    for (std::size_t step = 1; step < watched_.size(); ++step) {
      facts_.steps.push_back(facts_of_step(step));
    }
    add_hindsight(recording_, vocabulary_, cast_, watched_, facts_.steps);
    if (recording_.witness) {
      add_verdict_facts(recording_, *recording_.witness, vocabulary_, facts_);
      mark_needless_faults(recording_, *recording_.witness, facts_.steps);
    }
    facts_.counted_steps = recording_.counted_steps;
    // Observers and model errors have their evidence in words already.
    if (!facts_.counted_steps.empty() || !recording_.witness) {
      facts_.evidence = trace_.failure.evidence;
    }
    return std::move(facts_);
  }

 private:
  /// A run of an action that has begun.
  struct Activity {
    std::size_t begun_in = 0;
    CallReader calls;
  };

  void find_start() {
    // The library's notes need an actor before them, and what they tell is in the state anyway.
    for (const NoteRecord& record : watched_.front().records) {
      if (record.note != nullptr && !record.note->is_from_library && !record.note->texts.empty() &&
          record.tag() != "routine") {
        facts_.start_notes.push_back(vocabulary_.words(record));
      }
    }
    const NamedState& start = recording_.snapshots.front();
    for (const ir::Variable& variable : program_.variables) {
      if (is_users(variable) || vocabulary_.kind_stored_in(variable) != nullptr) {
        for (const StateCell& cell : cells_in(whole_of(variable), start.state)) {
          facts_.start.push_back(vocabulary_.portrait(own_picture(cell, 0)));
        }
      }
    }
  }

  /// Under its own name, even if it is a cache's.
  [[nodiscard]] Picture own_picture(const StateCell& cell, std::size_t steps) const {
    Picture picture = vocabulary_.picture(cell, steps);
    if (cell.variable->mirrors) {
      picture.object = {.text = vocabulary_.cell_name(cell, recording_.snapshots[steps].names)};
    }
    return picture;
  }

  StepFacts facts_of_step(std::size_t step) {
    const NamedState& after = recording_.snapshots[step];
    if (after.move.instance == ir::time_passes) {
      StepFacts wait{.begun_in = step};
      add_changes(step, wait);
      std::erase_if(wait.changes, [](const Change& change) { return change.after != "expired"; });
      return wait;
    }
    const ir::InstanceId instance = declared_instance(program_, after.move.instance);
    const ir::Action& action = program_.action_of(instance);
    const IdentityNames& names = recording_.snapshots[step - 1].names;
    const std::size_t pause = program_.pause_of(instance, after.origin.data());
    if (pause == 0) {
      activities_.erase(instance);
    }
    Activity& activity =
        activities_.try_emplace(instance, Activity{step, CallReader(vocabulary_)}).first->second;
    StepFacts facts{.actor = cast_.actor_of(instance, names),
                    .begun_in = activity.begun_in,
                    .action = pause == 0 && !action.span.in_library() ? cast_.action_of(instance, names) : "",
                    .place = users_place(pause == 0 ? action.span : action.pauses[pause - 1])};
    activity.calls.read(watched_[step].records, action, facts);
    add_changes(step, facts);
    if (const auto crash = std::ranges::find(facts.facts, Verb::Crash, &Fact::verb);
        crash != facts.facts.end()) {
      crash->abandoned = writes_abandoned_in(after);
    }
    facts.is_routine = action.is_routine && (facts.changes.empty() || !action.span.in_library());
    return facts;
  }

  [[nodiscard]] std::vector<Fact> writes_abandoned_in(const NamedState& after) const {
    std::vector<Fact> writes;
    for (const auto& [instance, activity] : activities_) {
      const std::optional<Fact>& call = activity.calls.open_call();
      if (call && is_write(call->verb) && program_.pause_of(instance, after.origin.data()) != 0 &&
          program_.pause_of(instance, after.state.data()) == 0) {
        writes.push_back(*call);
      }
    }
    return writes;
  }

  void add_changes(std::size_t step, StepFacts& facts) const {
    const NamedState& before = recording_.snapshots[step - 1];
    const NamedState& after = recording_.snapshots[step];
    ir::Bits changed;
    std::ranges::transform(before.state, after.state, std::back_inserter(changed), std::bit_xor());
    ir::Bits used;
    std::ranges::transform(before.state, after.state, std::back_inserter(used), std::bit_or());
    for (const ir::Variable& variable : program_.variables) {
      if (!is_users(variable)) {
        continue;
      }
      // Ranks are renumbered, so their bits say nothing about whether they changed.
      for (const StateCell& cell : cells_in(whole_of(variable), variable.type->has_rank ? used : changed)) {
        const Picture now = own_picture(cell, step);
        std::string name = now.object.text;
        if (name.starts_with(facts.actor.name + ".")) {
          name.erase(0, facts.actor.name.size() + 1);
        }
        for (const Discrepancy& change : discrepancies(own_picture(cell, step - 1), now)) {
          const char* dot = change.field.empty() || change.field.starts_with('[') ? "" : ".";
          facts.changes.push_back(change.form == Discrepancy::Form::Value
                                      ? Change{name + dot + change.field, change.seen, change.truth}
                                      : Change{name, vocabulary_.text(cell.in(before.state), before.names),
                                               vocabulary_.text(cell.in(after.state), after.names)});
        }
      }
    }
  }

  const Trace& trace_;
  const Recording& recording_;
  const ir::Program& program_;
  Vocabulary vocabulary_;
  Cast cast_;
  std::vector<WatchedStep> watched_;
  std::map<ir::InstanceId, Activity> activities_;
  RunFacts facts_;
};

RunFacts facts_from_words(const Trace& trace) {
  RunFacts facts{
      .binding = trace.binding, .start_notes = trace.initial_notes, .evidence = trace.failure.evidence};
  for (const Step& step : trace.steps) {
    StepFacts& told = facts.steps.emplace_back(StepFacts{.actor = {step.units == 0 ? step.instance : ""},
                                                         .begun_in = facts.steps.size() + 1,
                                                         .place = step.place,
                                                         .changes = step.changes});
    for (const std::string& note : step.notes) {
      told.facts.push_back({.words = note});
    }
    for (const std::string& fault : step.faults) {
      told.facts.push_back({.fault = fault});
    }
  }
  return facts;
}

}  // namespace

RunFacts facts_of(const Trace& trace) {
  if (trace.facts) {
    return *trace.facts;
  }
  return trace.recording ? FactFinder(trace).find() : facts_from_words(trace);
}

}  // namespace trawl::counterexamples
