#include "properties/fairness.h"

#include <map>

#include "model/ir/path.h"

namespace trawl::properties {

Fairness::Fairness(const ir::Program& program, const ir::Property* property)
    : program_(&program),
      stops_(property != nullptr && property->is_stops() ? property : nullptr),
      clock_(static_cast<Obligation>(program.instances.size())) {
  for (ir::InstanceId instance = 0; instance < clock_; ++instance) {
    is_strong_.push_back(program.action_of(instance).is_strong);
  }
  is_strong_.push_back(true);   // clock()
  is_strong_.push_back(false);  // release_of_time()
  if (stops_ != nullptr) {
    is_strong_.push_back(false);  // repetition()
  }
}

Demands Fairness::demands(std::span<const ReadyInstance> ready, bool timer_runs) const {
  Demands demands;
  const auto owe = [&](Obligation obligation, bool firmly) {
    demands.owed.push_back(obligation);
    if (firmly) {
      demands.firmly_owed.push_back(obligation);
    }
  };

  bool time_is_held = false;
  bool time_is_firmly_held = false;
  bool holder_is_obliged = false;
  bool is_working = false;
  for (const ReadyInstance& entry : ready) {
    const ir::Action& action = program_->action_of(entry.instance);
    if (action.role == ir::ActionRole::Clock) {
      continue;
    }
    // `stops` speaks of the time after optional actions have stopped, so none may be owed steps for ever.
    const bool may_stop_midway = action.is_user || (stops_ != nullptr && action.may_never_finish);
    const bool is_obliged = !action.is_optional || (entry.unfinished && !may_stop_midway);
    if (is_obliged) {
      owe(entry.instance, !entry.only_by_cut_or_error);
      is_working = is_working || !action.is_periodic || entry.unfinished;
    }
    if (action.is_urgent) {
      time_is_held = true;
      time_is_firmly_held = time_is_firmly_held || !entry.only_by_cut_or_error;
      holder_is_obliged = holder_is_obliged || is_obliged;
    }
  }

  demands.quiescent = !timer_runs && demands.owed.empty();
  demands.between_rounds = !is_working && !demands.owed.empty();
  if (timer_runs && !time_is_held) {
    owe(clock(), true);
  } else if (timer_runs && !holder_is_obliged && stops_ == nullptr) {
    owe(release_of_time(), time_is_firmly_held);
  }
  if (stops_ != nullptr) {
    demands.quiescent = false;
    owe(repetition(), true);
  }
  return demands;
}

Obligations Fairness::taken_by(ir::InstanceId instance, ir::Marks marks) const {
  if (instance == ir::time_passes || program_->action_of(instance).role == ir::ActionRole::Clock) {
    return {clock()};
  }
  const ir::Action& action = program_->action_of(instance);
  Obligations taken{instance};
  if (action.is_urgent) {
    taken.push_back(release_of_time());
  }
  if (stops_ != nullptr && stops_->must_stop(action, marks)) {
    taken.push_back(repetition());
  }
  return taken;
}

bool Fairness::may_repeat(ir::InstanceId instance) const {
  return stops_ == nullptr || instance == ir::time_passes || !program_->action_of(instance).is_optional;
}

Obligations neglected(const Fairness& fairness, std::span<const CycleStep> cycle, Standard standard) {
  std::map<Obligation, std::size_t> times_owed;
  for (const CycleStep& step : cycle) {
    for (const Obligation owed : standard == Standard::Owed ? step.demands.owed : step.demands.firmly_owed) {
      ++times_owed[owed];
    }
  }
  for (const CycleStep& step : cycle) {
    for (const Obligation taken : step.taken) {
      times_owed.erase(taken);
    }
  }
  Obligations result;
  for (const auto& [obligation, times] : times_owed) {
    if (fairness.is_strong(obligation) || times == cycle.size()) {
      result.push_back(obligation);
    }
  }
  return result;
}

}  // namespace trawl::properties
