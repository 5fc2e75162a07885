#include "cluster/scenarios/explain/causes.h"

#include <algorithm>

#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

Blockage cause_of_rejection(const ModelScope& scope, std::size_t node) {
  const Workload& workload = scope.judged();
  if (!may_go(workload, node)) {
    return {workload.fits[node].is_expelled ? Obstacle::Taint : Obstacle::NoNode};
  }
  if (!workload.port_clashes.empty() || scope.resources.empty()) {
    return {workload.port_clashes.empty() ? Obstacle::NoNode : Obstacle::HostPort};
  }
  // The resource of which it asks the largest share of the node.
  const auto share = [&](std::size_t index) {
    const Resource& resource = scope.problem->resources[index];
    return static_cast<long double>(resource.requests[scope.subject]) /
           static_cast<long double>(std::max<std::int64_t>(resource.allocatable[node], 1));
  };
  return {Obstacle::Resource, std::ranges::max(scope.resources, {}, share)};
}

/// Why a pod of the subject was last rejected or expelled, if one was.
std::optional<Blockage> cause_of_removal(const Run& run, const ModelScope& scope) {
  std::optional<Blockage> cause;
  for (const Fact& fact : run.facts) {
    if (fact.kind != ObjectKind::Pod || scope.workloads[fact.app] != scope.subject) {
      continue;
    }
    if (fact.verb == Verb::Rejects) {
      cause = cause_of_rejection(scope, scope.nodes[fact.node.value()]);
    } else if (fact.who == Actor::TaintController && scope.scenario == Scenario::Apply) {
      cause = Blockage{Obstacle::Taint};
    }
  }
  return cause;
}

/// The workload that last preempted a pod of the subject, if any did.
std::optional<Blockage> preemptor_of_subject(const Run& run, const ModelScope& scope) {
  std::optional<Blockage> cause;
  std::size_t preemptor = 0;
  for (const Fact& fact : run.facts) {
    if (fact.verb == Verb::Preempts) {
      preemptor = scope.workloads[fact.app];
    } else if (fact.verb == Verb::Deletes && fact.who == Actor::PodScheduler &&
               scope.workloads[fact.app] == scope.subject) {
      cause = Blockage{Obstacle::Preemptor, preemptor};
    }
  }
  return cause;
}

bool is_telling(Blockage cause, Rule rule) {
  switch (rule) {
    case Rule::VolumeConflict:
      return cause.obstacle == Obstacle::Claim;
    case Rule::SpreadSkew:
      return cause.obstacle == Obstacle::Spread;
    default:
      return !is_momentary(rule) && rule != Rule::NeverSettles;
  }
}

}  // namespace

std::vector<Blockage> causes_of(const Run& run, const ModelScope& scope,
                                const std::vector<Blockage>& obstacles) {
  if (scope.rule == Rule::NeverSettles && healthy_sizes(scope.judged()).is_empty()) {
    return {{Obstacle::Autoscalers}};
  }
  std::vector<Blockage> causes;
  if (scope.rule == Rule::DrainBlocked) {
    const Indices covering = budgets_over(*scope.problem, scope.subject);
    causes.push_back(covering.size() == 1 ? Blockage{Obstacle::Budget, covering.at(0)}
                                          : Blockage{Obstacle::SeveralBudgets, covering.at(1)});
  }
  if (const std::optional<Blockage> removal = cause_of_removal(run, scope)) {
    causes.push_back(*removal);
  }
  for (const std::size_t number : run.obstacles) {
    const Blockage cause = obstacles.at(number);
    if (is_telling(cause, scope.rule) && std::ranges::find(causes, cause) == causes.end()) {
      causes.push_back(cause);
    }
  }
  if (const std::optional<Blockage> preemptor = preemptor_of_subject(run, scope)) {
    causes.push_back(*preemptor);
  }
  if (run.available == 0 && scope.ready_needs(scope.subject) > 1) {
    causes.push_back({Obstacle::Peers});
  }
  return causes;
}

}  // namespace trawl::cluster::scenarios
