#include "cluster/scenarios/reduce/likeness.h"

#include <algorithm>
#include <tuple>

namespace trawl::cluster::scenarios {

bool is_placed_as_before(const ModelScope& scope, std::size_t index) {
  const std::size_t old_row = scope.old_row(index);
  const auto demands = [&](std::size_t row) {
    const Workload& each = scope.workload(row);
    return std::tie(each.fits, each.node, each.port_clashes, each.affinity, each.anti_affinity, each.spread);
  };
  const auto tells_apart = [&](const Indices& rows) {
    return contains(rows, index) != contains(rows, old_row);
  };
  const auto has_telling_term = [&](const Workload& other) {
    return std::ranges::any_of(other.affinity, tells_apart, &PlacementTerm::workloads) ||
           std::ranges::any_of(other.anti_affinity, tells_apart, &PlacementTerm::workloads) ||
           std::ranges::any_of(other.spread,
                               [&](const Spread& each) { return tells_apart(each.term.workloads); });
  };
  return demands(index) == demands(old_row) && !scope.any_workload(has_telling_term) &&
         std::ranges::none_of(scope.claims, [&](std::size_t claim) {
           return tells_apart(scope.problem->claims[claim].workloads);
         });
}

bool is_scheduled_as_before(const ModelScope& scope, std::size_t index) {
  const std::size_t old_row = scope.old_row(index);
  const auto asks_as_much = [&](std::size_t number) {
    const std::vector<std::int64_t>& requests = scope.problem->resources[number].requests;
    return requests[index] == requests[old_row];
  };
  return scope.workload(index).priority == scope.workload(old_row).priority &&
         std::ranges::all_of(scope.resources, asks_as_much) && is_placed_as_before(scope, index);
}

bool keeps_its_size(const ModelScope& scope, std::size_t index) {
  const std::size_t old_row = scope.old_row(index);
  return resize_of(scope.workload(index), scope.least[old_row]).keeps_size() &&
         resize_of(scope.workload(index), scope.most[old_row]).keeps_size();
}

ModelScope as_rollout(ModelScope scope) {
  leave_out(scope, scope.old_row(scope.subject));
  scope.scenario = Scenario::Rollout;
  return scope;
}

bool is_plain_rollout(const ModelScope& scope) {
  if (scope.scenario != Scenario::Change || !scope.rolls(scope.subject)) {
    return false;
  }
  const std::size_t old_row = scope.old_row(scope.subject);
  const auto charges_alike = [&](std::size_t number) {
    const std::vector<std::int64_t>& charges = scope.problem->quotas[number].charges;
    return charges[scope.subject] == charges[old_row];
  };
  const auto is_its_own_or_unchanged = [&](std::size_t index) {
    return index == scope.subject || scope.workload(index).change.role == Transition::Role::Unchanged;
  };
  return scope.moments().size() == 1 && std::ranges::all_of(scope.apps(), is_its_own_or_unchanged) &&
         keeps_its_size(scope, scope.subject) && is_scheduled_as_before(scope, scope.subject) &&
         std::ranges::all_of(scope.quotas, charges_alike) &&
         scope.judged().has_no_grace == scope.workload(old_row).has_no_grace;
}

}  // namespace trawl::cluster::scenarios
