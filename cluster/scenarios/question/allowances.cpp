#include "cluster/scenarios/question/allowances.h"

#include <algorithm>

#include "cluster/library/rules.h"

namespace trawl::cluster::scenarios {

Pace pace_of(const Workload& workload, int size) {
  const Amount surge = workload.max_surge;
  const Amount unavailable = workload.max_unavailable;
  Pace pace;
  if (workload.strategy == Strategy::Recreate) {
    pace.unavailable = size;
  } else if (workload.kind == Kind::StatefulSet) {
    pace.unavailable = library::stateful_set_unavailable(unavailable, size);
  } else if (workload.kind == Kind::DaemonSet) {
    (library::daemon_set_surges(surge) ? pace.surge : pace.unavailable) =
        library::daemon_set_pace(surge, unavailable, size);
  } else {
    pace = {library::deployment_surge(surge, size),
            library::deployment_unavailable(surge, unavailable, size)};
  }
  return {std::min<Count>(pace.surge, size), std::min<Count>(pace.unavailable, size)};
}

Count old_pods_at_rest(const Workload& workload, int size, Count ready) {
  if (workload.strategy == Strategy::BlueGreen) {
    return size;
  }
  const Pace pace = pace_of(workload, size);
  Count gone = pace.unavailable;
  if (workload.strategy == Strategy::Canary) {
    // At a halt it may want one pod more than its replicas, whatever maxUnavailable allows.
    gone = pace.surge > 0 ? 0 : 1;
  } else if (workload.kind != Kind::Deployment) {
    gone = std::min<Count>(gone, 1);
  }
  return std::max<Count>(size - gone - ready, 0);
}

Indices budgets_over(const Problem& problem, std::size_t workload) {
  Indices covering;
  for (std::size_t number = 0; number < problem.budgets.size(); ++number) {
    if (std::ranges::binary_search(problem.budgets[number].workloads, workload)) {
      covering.push_back(number);
    }
  }
  return covering;
}

bool has_scale(const Workload& workload) {
  return workload.kind == Kind::Deployment || workload.kind == Kind::ReplicaSet ||
         workload.kind == Kind::StatefulSet;
}

std::optional<Count> desired_healthy(const Problem& problem, const Budget& budget,
                                     const std::vector<int>& sizes) {
  if (!library::budget_needs_scale(budget.amount, budget.is_max_unavailable)) {
    return library::desired_healthy(budget.amount, budget.is_max_unavailable, 0);
  }
  Count expected = 0;
  for (const std::size_t index : budget.workloads) {
    const Workload& workload = problem.workloads[index];
    if (has_scale(workload)) {
      expected += sizes[index];
    } else if (workload.kind != Kind::Pod && applied_size(workload) > 0) {
      // A Job's pods upset the budget even once they have finished.
      return std::nullopt;
    }
  }
  if (expected == 0) {
    return std::nullopt;
  }
  return library::desired_healthy(budget.amount, budget.is_max_unavailable, expected);
}

std::optional<Count> desired_healthy(const Problem& problem, std::size_t workload,
                                     const std::vector<int>& sizes) {
  const Indices covering = budgets_over(problem, workload);
  if (covering.size() > 1) {
    return std::nullopt;
  }
  return covering.empty() ? 0 : desired_healthy(problem, problem.budgets[covering.front()], sizes);
}

}  // namespace trawl::cluster::scenarios
