#include "counterexamples/follow/roles.h"

#include "counterexamples/follow/follow.h"

namespace trawl::counterexamples {
namespace {

/// All the experiments on one run share this many outcomes.
constexpr std::uint64_t total_outcomes = 20'000'000;

SavedRun without_step(SavedRun run, std::size_t position) {
  run.steps.erase(run.steps.begin() + static_cast<std::ptrdiff_t>(position));
  if (run.loop_start > position) {
    --*run.loop_start;
  }
  return run;
}

class Experiments {
 public:
  Experiments(const ir::Program& program, const SavedRun& run, const ir::Property* property,
              const std::atomic<bool>* stop)
      : program_(program), run_(run), property_(property), limits_{.stop = stop} {
    limits_.outcomes = std::min(limits_.outcomes, total_outcomes / (run.steps.size() + 1));
    limits_.only_closest = true;
  }

  [[nodiscard]] StepRole role_of(std::size_t position) const {
    if (!run_.steps[position].effects.faults.empty()) {
      return StepRole::Fault;
    }
    const Followed without = follow(program_, without_step(run_, position), property_, limits_);
    if (without.fate == Fate::Fails) {
      // A later step of its instance may have done its work too, and then nothing was left out.
      const bool is_shorter = record(program_, without.path.value()).steps.size() < run_.steps.size();
      return is_shorter ? StepRole::Incidental : StepRole::Needed;
    }
    if (without.fate == Fate::Undecided) {
      return StepRole::Unknown;
    }
    return without.is_unfair ? StepRole::Fairness : StepRole::Needed;
  }

 private:
  const ir::Program& program_;
  const SavedRun& run_;
  const ir::Property* property_;
  FollowLimits limits_;
};

}  // namespace

std::vector<StepRole> roles_of_steps(const ir::Program& program, const SavedRun& run,
                                     const ir::Property* property, const std::atomic<bool>* stop) {
  const Experiments experiments(program, run, property, stop);
  std::vector<StepRole> roles;
  for (std::size_t position = 0; position < run.steps.size(); ++position) {
    roles.push_back(experiments.role_of(position));
  }
  return roles;
}

}  // namespace trawl::counterexamples
