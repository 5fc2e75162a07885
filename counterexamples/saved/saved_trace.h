// A counterexample that outlives its program: everything in it goes by the names that the model's author
// wrote, so that a changed model, or a later release, can follow it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/narrate/trace.h"
#include "counterexamples/replay/stepper.h"
#include "model/compile.h"

namespace trawl::counterexamples {

/// What a step, or `init`, chose, said and changed. Identities have their plain names: Pod1, never Pod1b.
struct StepEffects {
  /// Only a hint for which outcome to try first: the numbers change meaning when the model or its lowering
  /// changes.
  ir::Arguments choices;
  std::vector<std::string> notes;
  std::vector<std::string> faults;
  std::vector<Change> changes;
  /// Whether it leaves its instance unfinished.
  bool pauses = false;
};

struct SavedStep {
  /// "Manager.create", or "time".
  std::string action;
  std::string instance;
  /// The component's index and the action's parameters.
  std::vector<NamedValue> arguments;
  /// The value of a `fair choose` whose demand for fairness this step meets, if any.
  std::string picked;
  /// Not 0 exactly when time passes.
  std::int64_t units = 0;
  bool resumes = false;
  StepEffects effects;
};

/// Its steps are numbered as those of the Trace of the same path.
struct SavedRun {
  StepEffects start;
  std::vector<SavedStep> steps;
  std::optional<std::size_t> loop_start;
  /// Every action that the model had, so that a new one can be told from one that the run did not take.
  std::vector<std::string> actions;
  /// Whether it ran on another release's library, whose steps need not be those of this one.
  bool has_other_library = false;
};

struct SavedTrace {
  SourcePtr source;
  /// With the text of every imported file, and without the symbolic values.
  model::Settings settings;
  std::vector<std::pair<std::string, std::int64_t>> values;
  std::string property;
  std::vector<NamedValue> binding;
  SavedRun run;
};

/// The path must be a run of the program, though its last step may fail.
SavedRun record(const ir::Program& program, const ir::Path& path);

StepEffects effects_of_init(Stepper& stepper, const ir::Arguments& choices);
/// Takes the move, which is not time's, and adds what it chooses and says to `effects`.
void add_move(Stepper& stepper, const ir::Move& move, Bits& state, StepEffects& effects);
std::vector<Change> plain_changes(const ir::Program& program, const Bits& before, const Bits& after);
/// The step of an instance, without its effects.
SavedStep step_of(const ir::Program& program, ir::InstanceId instance);
/// The instance itself or, if `fair choose` or `urgent when` made it as a copy, its original.
ir::InstanceId declared_instance(const ir::Program& program, ir::InstanceId instance);
/// Also knows the copies of an action that `fair choose` makes.
bool is_unfinished(const ir::Program& program, ir::InstanceId instance, const Bits& state);

}  // namespace trawl::counterexamples
