// Runs a counterexample again with its steps edited, to learn whether it would still fail.
//
// A planned step that is no longer possible is left out, and one whose choices no longer fit takes another
// outcome. After the plan, the run goes on undisturbed until it rests or repeats itself, so that a failure
// which was only put off still counts. Every move is a real one.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {

struct PlannedStep {
  ir::Move move;
  /// Whose step it is: the declared instance of which that of `move` may be a copy, or `ir::time_passes`.
  ir::InstanceId actor = 0;
  /// Where the actor stood before it, as from `Program::pause_of`.
  std::size_t pause = 0;
  bool injects = false;
  /// Its index among the steps of the counterexample, if it is one of them.
  std::optional<std::size_t> position;
};

using Plan = std::vector<PlannedStep>;

enum class Ending : std::uint8_t { Unknown, Holds, Fails };

struct Rerun {
  Ending ending = Ending::Unknown;
  ir::Path path;
  /// How many of its steps inject a fault.
  std::ptrdiff_t faults = 0;
  /// For each planned step that was taken, its index among the steps of the path's trace.
  std::vector<std::optional<std::size_t>> taken_at;
};

class Reruns {
 public:
  /// `property` is null for `no_errors`. All runs start as `init_choices` say.
  Reruns(const ir::Program& program, const ir::Property* property, ir::Arguments init_choices,
         const std::atomic<bool>* stop);

  Rerun run(const Plan& plan);

  /// The steps that are taken after `before` while the actor `held` stands still: those of `wanted` that can
  /// be, and then those of an undisturbed run.
  Plan steps_without(ir::InstanceId held, const Plan& before, const Plan& wanted);
  /// The routine steps that can be taken after `before`, until every cache has caught up.
  Plan routine_steps(const Plan& before);
  /// Some of the other ways in which `step` can go after `before`, with no new fault.
  Plan other_outcomes(const PlannedStep& step, const Plan& before);

  /// Whether the work that all reruns share is used up, or they were told to stop. Endings are then unknown.
  [[nodiscard]] bool is_spent() const;

 private:
  class Runner;

  Ending with_each_window(const Plan& plan);

  Stepper stepper_;
  const ir::Property* property_;
  ir::Arguments init_choices_;
  const std::atomic<bool>* stop_;
  std::vector<ir::InstanceId> actors_;
  std::vector<ir::InstanceId> routine_;
  /// Of a timed property: the observers that may open a window, and those that must then follow the run.
  std::vector<ir::InstanceId> openers_;
  std::vector<ir::InstanceId> observers_;
  std::uint64_t outcomes_ = 0;
};

}  // namespace trawl::counterexamples
