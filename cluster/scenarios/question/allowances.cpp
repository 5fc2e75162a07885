#include "cluster/scenarios/question/allowances.h"

#include <algorithm>
#include <limits>

#include "cluster/objects/objects.h"

namespace trawl::cluster::scenarios {
namespace {

IntOrPercent as_field(Amount amount) {
  return {amount.value, amount.is_percent};
}

}  // namespace

Pace pace_of(const Workload& workload, int size) {
  if (workload.strategy == Strategy::Recreate) {
    return {0, size};
  }
  const int surge = workload.kind == Kind::StatefulSet ? 0 : as_field(workload.max_surge).rounded_up(size);
  int unavailable = as_field(workload.max_unavailable).rounded_down(size);
  if (workload.kind == Kind::DaemonSet) {
    unavailable = surge > 0 ? 0 : as_field(workload.max_unavailable).rounded_up(size);
  }
  return {std::min(surge, size), std::min(std::max(unavailable, surge > 0 ? 0 : 1), size)};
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
  if (!budget.is_max_unavailable && !budget.amount.is_percent) {
    return budget.amount.value;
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
  const int total = static_cast<int>(std::min<Count>(expected, std::numeric_limits<int>::max()));
  const Count amount = as_field(budget.amount).rounded_up(total);
  return budget.is_max_unavailable ? std::max<Count>(expected - amount, 0) : amount;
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
