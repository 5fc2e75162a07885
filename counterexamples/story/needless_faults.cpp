#include "counterexamples/story/needless_faults.h"

#include <algorithm>
#include <deque>
#include <set>

#include "counterexamples/narrate/records.h"
#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {
namespace {

constexpr std::size_t most_faults_tried = 6;
/// For each fault.
constexpr std::size_t most_steps_tried = 100'000;

/// Looks for another end to a run, in which only some faults may happen.
class Detour {
 public:
  Detour(const Recording& recording, const Witness& witness)
      : recording_(recording),
        program_(recording.program),
        witness_(witness),
        property_(witness.property),
        stepper_(program_, nullptr, &property_) {}

  /// Whether the property can break from the state before `step`.
  bool exists(std::size_t step, const std::set<std::string>& faults) {
    const std::vector<ir::InstanceId> instances = instances_from(step);
    seen_ = {recording_.snapshots[step].origin};
    frontier_.assign(seen_.begin(), seen_.end());
    bool is_found = false;
    for (steps_tried_ = 0; !is_found && !frontier_.empty() && steps_tried_ < most_steps_tried;
         frontier_.pop_front()) {
      const Bits& state = frontier_.front();
      is_found = rests_unmet(state) || std::ranges::any_of(instances, [&](ir::InstanceId instance) {
                   return breaks_in_step(instance, state, faults);
                 });
      if (!is_found && stepper_.time_can_pass(state)) {
        Bits later = state;
        stepper_.pass_time(later, 1);
        is_found = reach(state, later);
      }
    }
    return is_found;
  }

 private:
  /// Users do only what they go on to do in the run, which keeps the search small.
  [[nodiscard]] std::vector<ir::InstanceId> instances_from(std::size_t first) const {
    std::set<const ir::Action*> taken;
    for (std::size_t step = first; step < recording_.snapshots.size(); ++step) {
      if (const ir::InstanceId instance = recording_.snapshots[step].move.instance;
          instance != ir::time_passes) {
        taken.insert(&program_.action_of(instance));
      }
    }
    std::vector<ir::InstanceId> instances;
    for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
      const ir::Action& action = program_.action_of(instance);
      if (action.role == ir::ActionRole::Monitor ||
          (action.role == ir::ActionRole::Declared && (!action.is_optional || taken.contains(&action)))) {
        instances.push_back(instance);
      }
    }
    return instances;
  }

  bool is_false(const Bits& state, const Bits* old_state = nullptr) {
    return stepper_.evaluates_to(false, property_.condition, witness_.binding, state, old_state);
  }

  /// Loops are not looked for, so a property of endless runs breaks only where a run can stand still.
  bool rests_unmet(const Bits& state) {
    const bool is_judged_at_rest =
        property_.kind == ir::PropertyKind::Final || property_.kind == ir::PropertyKind::Progress;
    return is_judged_at_rest && is_false(state) &&
           (!property_.trigger || stepper_.evaluates_to(true, *property_.trigger, witness_.binding, state)) &&
           stepper_.demands(state).quiescent;
  }

  /// Whether the step breaks the property.
  bool reach(const Bits& state, const Bits& next) {
    const bool is_momentary =
        property_.kind == ir::PropertyKind::Invariant || property_.kind == ir::PropertyKind::Step;
    if (is_momentary && next != state && is_false(next, &state)) {
      return true;
    }
    const bool meets_goal = property_.kind == ir::PropertyKind::Progress &&
                            property_.form == ir::ProgressForm::Eventually && !is_false(next);
    if (!meets_goal && seen_.insert(next).second) {
      frontier_.push_back(next);
    }
    return false;
  }

  bool injects_only(const std::set<std::string>& faults, ir::InstanceId instance, Bits state,
                    const model::Choices& choices) {
    RecordKeeper keeper(program_, {});
    model::Choices script(choices.values());
    stepper_.step(instance, state, script, &keeper);
    return std::ranges::all_of(keeper.records, [&](const NoteRecord& record) {
      return record.note != nullptr || faults.contains(record.fault);
    });
  }

  bool breaks_in_step(ir::InstanceId instance, const Bits& state, const std::set<std::string>& faults) {
    bool breaks = false;
    stepper_.for_each_path(
        instance, state, [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
          breaks =
              outcome.end == model::End::Done &&
              (!outcome.injected || (!faults.empty() && injects_only(faults, instance, state, choices))) &&
              reach(state, next);
          return !breaks && ++steps_tried_ < most_steps_tried;
        });
    return breaks;
  }

  const Recording& recording_;
  const ir::Program& program_;
  const Witness& witness_;
  const ir::Property& property_;
  Stepper stepper_;
  std::set<Bits> seen_;
  std::deque<Bits> frontier_;
  std::size_t steps_tried_ = 0;
};

}  // namespace

void mark_needless_faults(const Recording& recording, const Witness& witness, std::vector<StepFacts>& steps) {
  if (witness.property.is_built_in() || witness.property.is_stops()) {
    return;
  }
  Detour detour(recording, witness);
  std::set<std::string> needed;
  std::size_t tried = 0;
  // From the last, so that each search starts after the faults that are yet to be judged.
  for (std::size_t step = steps.size(); step > 0; --step) {
    std::vector<Fact*> faulty;
    for (Fact& fact : steps[step - 1].facts) {
      if (!fact.fault.empty()) {
        faulty.push_back(&fact);
      }
    }
    const bool is_needless =
        !faulty.empty() && ++tried <= most_faults_tried &&
        std::ranges::none_of(faulty, [&](const Fact* fact) { return needed.contains(fact->fault); }) &&
        detour.exists(step, needed);
    for (Fact* fact : faulty) {
      fact->is_fault_needless = is_needless;
      if (!is_needless) {
        needed.insert(fact->fault);
      }
    }
  }
}

}  // namespace trawl::counterexamples
