#include "cluster/scenarios/proof/readiness.h"

#include <algorithm>

#include "cluster/scenarios/proof/places.h"
#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

Count kept_by_pace(const Workload& workload, int size) {
  return std::max<Count>(std::min(workload.partition, size), size - pace_of(workload, size).unavailable);
}

/// A workload shrinks only at the moment of its apply, while all its pods are ready.
Count kept_in_change(const ModelScope& scope, std::size_t index, int before) {
  const Workload& workload = scope.workload(index);
  if (workload.change.role != Transition::Role::Updated) {
    return before;
  }
  const int applied = resize_of(workload, before).applied;
  if (!workload.change.rolls) {
    return std::min(before, applied);
  }
  if (workload.kind != Kind::DaemonSet) {
    return std::min<Count>(before, kept_by_pace(workload, applied));
  }
  const Workload& old = scope.workload(scope.old_row(index));
  const auto stays = [&](std::size_t node) { return may_go(old, node) && may_go(workload, node); };
  return std::ranges::count_if(scope.nodes, stays) - pace_of(workload, applied).unavailable;
}

Count most_lost(const ModelScope& scope) {
  const Places places(scope, scope.subject);
  const std::optional<std::size_t> zones =
      scope.scenario == Scenario::ZoneLoss ? scope.problem->zones : std::nullopt;
  Count most = 0;
  for (const auto& [domain, nodes] : by_domain(*scope.problem, zones, scope.nodes)) {
    most = std::max(most, places.most_on(nodes));
  }
  return most;
}

/// At the scope's sizes from `smallest` up. Only the subject is evicted or lost in an argument.
Count fewest_ready(const ModelScope& scope, std::size_t index, int smallest) {
  switch (scope.scenario) {
    case Scenario::Drain:
      return index == scope.subject
                 ? std::min<Count>(kept_by_budget(scope, smallest).value_or(smallest), smallest)
                 : 0;
    case Scenario::Change:
      return kept_in_change(scope, index, smallest);
    case Scenario::NodeLoss:
    case Scenario::ZoneLoss:
      return smallest - most_lost(scope);
    default:
      return scope.rolls(index) ? kept_by_pace(scope.workload(index), smallest) : smallest;
  }
}

}  // namespace

std::optional<Count> kept_by_budget(const ModelScope& scope, int size) {
  std::vector<int> worst = scope.most;
  worst[scope.subject] = size;
  std::optional<Count> kept = desired_healthy(*scope.problem, scope.subject, worst);
  for (const std::size_t number : budgets_over(*scope.problem, scope.subject)) {
    for (const std::size_t peer : scope.problem->budgets[number].workloads) {
      if (kept && peer != scope.subject) {
        *kept -= worst[peer];
      }
    }
  }
  return kept;
}

bool keeps_enough_ready(const ModelScope& scope) {
  const int wanted = scope.least_ready();
  const int smallest =
      std::max(scope.least[scope.old_row(scope.subject)], scope.rule == Rule::Outage ? 2 : 1);
  return wanted == 0 ||
         fewest_ready(scope, scope.subject, smallest) >= std::max(wanted, scope.ready_needs(scope.subject));
}

bool can_gather_peers(const ModelScope& scope, std::size_t index) {
  const Workload& workload = scope.workload(index);
  const bool starts_in_order = workload.kind == Kind::StatefulSet && !workload.is_parallel;
  return scope.ready_needs(index) <= 1 ||
         (!starts_in_order && workload.ready_needs.pods <= scope.least[index]);
}

bool keeps_its_peers(const ModelScope& scope, std::size_t index) {
  const int needs = scope.ready_needs(index);
  if (needs <= 1) {
    return true;
  }
  // These start from no pods, whatever became of the old ones.
  const bool starts_afresh = scope.first_size(index) == 0 ||
                             (scope.rolls(index) && scope.workload(index).strategy == Strategy::Recreate);
  return starts_afresh ? can_gather_peers(scope, index)
                       : fewest_ready(scope, index, scope.least[scope.old_row(index)]) >= needs;
}

}  // namespace trawl::cluster::scenarios
