#include "cluster/scenarios/applicability.h"

#include <algorithm>

namespace trawl::cluster::scenarios {
namespace {

bool mounts_conflicting_claim(const Problem& problem, std::size_t subject) {
  return std::ranges::any_of(problem.claims, [&](const Claim& claim) {
    return can_conflict(claim) && contains(claim.workloads, subject);
  });
}

bool has_scenario(const Workload& workload, Scenario scenario) {
  const bool can_roll = workload.kind == Kind::Deployment || workload.kind == Kind::StatefulSet ||
                        workload.kind == Kind::DaemonSet;
  switch (scenario) {
    case Scenario::Rollout:
      return can_roll && workload.strategy != Strategy::None;
    case Scenario::Drain:
      return workload.kind != Kind::DaemonSet;
    case Scenario::NodeLoss:
      // A successor on the same node could not start.
      return !workload.node;
    default:
      return true;
  }
}

}  // namespace

bool applies(const Workload& workload, Rule rule, Scenario scenario) {
  if (!has_scenario(workload, scenario)) {
    return false;
  }
  switch (rule) {
    case Rule::NeverReady:
    case Rule::NeverSettles:
      return scenario == Scenario::Apply;
    case Rule::RolloutStuck:
      return scenario == Scenario::Rollout;
    case Rule::DrainBlocked:
      return scenario == Scenario::Drain;
    case Rule::SingletonOverlap:
      return workload.is_singleton && scenario != Scenario::Apply;
    case Rule::VolumeConflict:
      return scenario != Scenario::NodeLoss;
    case Rule::Outage:
      return (scenario == Scenario::Rollout || scenario == Scenario::Drain) && workload.kind != Kind::Job &&
             healthy_sizes(workload).most >= 2;
    case Rule::SpreadSkew:
      return scenario == Scenario::Rollout && !workload.spread.empty() && workload.kind != Kind::DaemonSet;
  }
  return false;
}

bool can_fail(const Scope& scope, Rule rule) {
  const Problem& problem = *scope.problem;
  const auto covers = [&](const Budget& budget) { return contains(budget.workloads, scope.subject); };
  switch (rule) {
    case Rule::DrainBlocked:
      return std::ranges::any_of(problem.budgets, covers);
    case Rule::VolumeConflict:
      return mounts_conflicting_claim(problem, scope.subject);
    case Rule::NeverSettles:
      return scope.may_churn();
    default:
      return true;
  }
}

std::vector<Rule> rules_beside(const Scope& scope, Rule rule) {
  if (rule == Rule::SpreadSkew) {
    return {rule};
  }
  std::vector<Rule> rules{Rule::NeverReady,       Rule::RolloutStuck,   Rule::DrainBlocked,
                          Rule::SingletonOverlap, Rule::VolumeConflict, Rule::Outage,
                          Rule::NeverSettles};
  std::erase_if(rules, [&](Rule each) {
    return !applies(scope.workload(scope.subject), each, scope.scenario) || !can_fail(scope, each);
  });
  return rules;
}

}  // namespace trawl::cluster::scenarios
