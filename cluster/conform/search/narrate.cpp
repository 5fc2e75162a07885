// What a step did to the history is read from the witness's variables, and whose step it was from its action.
#include "cluster/conform/search/narrate.h"

#include <fmt/format.h>

#include <utility>

#include "cluster/conform/search/model_settings.h"
#include "cluster/conform/search/processes.h"
#include "counterexamples/replay/replay.h"
#include "counterexamples/replay/stepper.h"
#include "model/types/format.h"

namespace trawl::cluster::conform {
namespace {

using counterexamples::Step;

/// Collects a step's notes, with the history's names for pods and nodes.
class NoteTaker : public model::Narrator {
 public:
  NoteTaker(const ir::Program& program, const Timeline& timeline)
      : program_(program),
        timeline_(timeline),
        pod_type_(variable_named(program, "pod_number").type->key),
        node_type_(variable_named(program, "node_number").type->key) {}

  void show(const ir::Note& note, std::size_t hole, std::int64_t value, const ir::Word* words,
            std::size_t offset) override {
    if (note.kind != ir::NoteKind::Words || !note.is_in_words(hole)) {
      return;
    }
    const model::ValueFormatter formatter(
        [this](const ir::Type& type, std::int64_t identity) { return name_of(type, identity); });
    const ir::Type& type = *note.holes[hole];
    holes_[{&note, hole}] =
        type.is_scalar ? formatter.scalar(type, value) : formatter.value(type, words, offset);
  }

  void note(const ir::Note& note) override {
    if (note.texts.empty()) {
      return;
    }
    // The history's names say what they are names of, so they need no "Nodes[…]" around them.
    const ir::Note bare{.texts = note.texts};
    notes.push_back(bare.words([&](std::size_t hole) {
      const auto shown = holes_.extract({&note, hole});
      return shown.empty() ? "?" : shown.mapped();
    }));
  }

  void injected(std::size_t fault) override {
    const std::string& name = program_.faults[fault];
    faults.push_back(name.substr(name.rfind('.') + 1));
  }

  void read(std::size_t /*offset*/, std::size_t /*width*/) override {}

  std::vector<std::string> notes;
  std::vector<std::string> faults;

 private:
  /// The model numbers pods and nodes in the order of their identities, which count from 1.
  [[nodiscard]] std::string name_of(const ir::Type& type, std::int64_t identity) const {
    const auto number = static_cast<std::size_t>(identity - 1);
    if (&type == pod_type_) {
      return timeline_.pods.at(number).name;
    }
    return &type == node_type_ ? timeline_.nodes.at(number).name
                               : model::identity_stem(type) + std::to_string(identity);
  }

  const ir::Program& program_;
  const Timeline& timeline_;
  const ir::Type* pod_type_;
  const ir::Type* node_type_;
  std::map<std::pair<const ir::Note*, std::size_t>, std::string> holes_;
};

class RunNarrator {
 public:
  RunNarrator(const ir::Program& program, const Timeline& timeline)
      : program_(program), timeline_(timeline), stepper_(program) {}

  Story tell(const ir::Path& path) && {
    const counterexamples::Replay replay = counterexamples::replay(stepper_, path, {.is_refuted = false});
    tell_start();
    for (std::size_t number = 0; number < path.moves.size(); ++number) {
      tell_move(path.moves[number], replay.moments[number].state);
    }
    return std::move(story_);
  }

 private:
  void tell_start() {
    for (const TimelinePod& pod : timeline_.pods) {
      if (pod.initial) {
        const std::string node =
            pod.node && pod.is_born_bound ? " on " + timeline_.nodes[*pod.node].name : "";
        story_.run.initial_notes.push_back(fmt::format("pod {} is there{}", pod.name, node));
      }
    }
  }

  [[nodiscard]] std::string controller_of(const ir::Action& action) const {
    if (action.component.ends_with("Watch")) {
      return "pod cache";
    }
    if (action.name != "sync" && action.name != "report") {
      return "controller manager";
    }
    const bool is_of_sets = action.component.starts_with(fmt::format("{}App.Sets", witness_prefix));
    return (is_of_sets ? "ReplicaSet" : timeline_.name.kind) + " controller";
  }

  [[nodiscard]] std::string actor_of(ir::InstanceId instance) const {
    const ir::Action& action = program_.action_of(instance);
    const ir::Arguments& arguments = program_.instances[instance].arguments;
    const bool is_copy = action.per_instance &&
                         action.parameters.types.front()->kind == model::TypeKind::Symmetric &&
                         action.parameters.types.front()->name.ends_with(".Id");
    const std::string copy = is_copy ? fmt::format(" {}", arguments.front()) : "";
    switch (performer_of(action)) {
      case Performer::Controller:
        return controller_of(action) + copy;
      case Performer::Scheduler:
        return "scheduler" + copy;
      case Performer::Kubelet:
        return "kubelet";
      case Performer::NodeController:
        return "node controller";
      case Performer::TaintManager:
        return "taint manager";
      case Performer::ApiServer:
        return "API server";
      case Performer::Witness:
        break;
    }
    return action.name == "collect"     ? "garbage collector"
           : action.name == "wind_down" ? "Job controller"
                                        : "user";
  }

  [[nodiscard]] std::int64_t value_of(std::string_view name, const ir::Bits& state) const {
    const ir::Variable& variable = variable_named(program_, name);
    return model::read_scalar(*variable.type, state.data(), variable.offset);
  }

  [[nodiscard]] std::vector<const Event*> events_between(const ir::Bits& before,
                                                         const ir::Bits& after) const {
    const std::size_t offset = variable_named(program_, "shown").offset;
    std::vector<const Event*> events;
    for (std::size_t number = 0; number < timeline_.events.size(); ++number) {
      if (!model::same_bits(before.data(), offset + number, after.data(), offset + number, 1)) {
        events.push_back(&timeline_.events[number]);
      }
    }
    return events;
  }

  static counterexamples::SourceLine place_of(const Place& place) {
    return {place.file, static_cast<std::size_t>(place.line), ""};
  }

  void tell_move(const ir::Move& move, const ir::Bits& before) {
    model::Choices choices(move.choices);
    NoteTaker taker(program_, timeline_);
    ir::Bits after = before;
    stepper_.step(move.instance, after, choices, &taker);
    const ir::Action& action = program_.action_of(move.instance);
    Step step{.action = action.full_name().substr(witness_prefix.size()),
              .instance = actor_of(move.instance)};
    // The budget of failed probes is only there to allow them.
    if (performer_of(action) != Performer::Kubelet) {
      step.faults = std::move(taker.faults);
    }
    for (const std::string& fault : step.faults) {
      ++story_.faults[fault];
    }
    if (const std::int64_t acted = value_of("acted", before); acted != value_of("acted", after)) {
      tell_act(timeline_.acts[static_cast<std::size_t>(acted)], step);
    }
    for (const Event* event : events_between(before, after)) {
      if (value_of("has_ended_early", before) != value_of("has_ended_early", after)) {
        tell_early_end(*event, step);
      }
      tell_event(*event, action, step);
    }
    if (step.notes.empty()) {
      step.notes = std::move(taker.notes);
    }
    if (!step.notes.empty()) {
      story_.run.steps.push_back(std::move(step));
    }
  }

  void tell_event(const Event& event, const ir::Action& action, Step& step) {
    step.notes.push_back(event.text);
    step.place = place_of(event.place);
    if (action.name == "play" && event.actor != PodWriter::Eviction) {
      step.instance = "given";
    } else if (action.name == "by_hand" && step.faults.empty()) {
      story_.assumptions.push_back({event.place, event.text + " by a user"});
    }
  }

  void tell_early_end(const Event& event, Step& step) {
    const JobSpec& job = timeline_.workload.job;
    const bool is_only_way = !job.has_ending_policy && timeline_.workload.pod.restart_policy != "OnFailure";
    step.notes.push_back(
        fmt::format("Job {} {}", timeline_.name.name,
                    is_only_way && job.deadline_seconds ? "meets its deadline" : "ends early"));
    if (!timeline_.shows_early_end) {
      story_.assumptions.push_back({event.place, step.notes.back()});
    }
  }

  void tell_act(const Act& act, Step& step) {
    step.notes.push_back(act.text);
    if (act.is_inferred) {
      story_.assumptions.push_back({act.place, act.text});
    } else {
      step.place = place_of(act.place);
    }
  }

  const ir::Program& program_;
  const Timeline& timeline_;
  counterexamples::Stepper stepper_;
  Story story_;
};

}  // namespace

Story narrate(const ir::Program& program, const ir::Path& path, const Timeline& timeline) {
  return RunNarrator(program, timeline).tell(path);
}

}  // namespace trawl::cluster::conform
