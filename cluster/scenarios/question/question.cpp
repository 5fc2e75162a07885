#include "cluster/scenarios/question/question.h"

#include <algorithm>
#include <array>

namespace trawl::cluster::scenarios {
namespace {

bool has_scenario(const Workload& workload, Scenario scenario) {
  switch (scenario) {
    case Scenario::Rollout:
      return workload.strategy != Strategy::None &&
             (workload.kind == Kind::Deployment || workload.kind == Kind::StatefulSet ||
              workload.kind == Kind::DaemonSet);
    case Scenario::Drain:
      return workload.kind != Kind::DaemonSet;
    case Scenario::NodeLoss:
      // A successor on the same node could not start.
      return !workload.node;
    default:
      return true;
  }
}

std::vector<Scenario> scenarios_for(const Workload& workload, Rule rule) {
  using enum Scenario;
  switch (rule) {
    case Rule::NeverReady:
    case Rule::NeverSettles:
      return {Apply};
    case Rule::RolloutStuck:
      return {Rollout};
    case Rule::DrainBlocked:
      return {Drain};
    case Rule::VolumeConflict:
      return {Apply, Rollout, Drain};
    case Rule::SingletonOverlap:
      // A drain is an eviction whose replacement has one node fewer to go to.
      return workload.is_singleton ? std::vector{Rollout, NodeLoss, Eviction} : std::vector<Scenario>{};
    case Rule::Outage:
      return workload.kind != Kind::Job && healthy_sizes(workload).most >= 2 ? std::vector{Rollout, Drain}
                                                                             : std::vector<Scenario>{};
    case Rule::BelowMinimum:
    case Rule::ScaleReset:
    case Rule::ScaleBlocked:
    case Rule::ApplyRefused:
    case Rule::InstallStuck:
      return {};
    case Rule::SpreadSkew:
      break;
  }
  return !workload.spread.empty() && workload.kind != Kind::DaemonSet ? std::vector{Rollout}
                                                                      : std::vector<Scenario>{};
}

/// A Job's pods come and go. They matter at the start only as healthy pods under the subject's budget, since
/// the room that they take is soon free again.
bool counts_as_healthy(std::size_t job, const Question& question) {
  return question.scenario == Scenario::Drain &&
         std::ranges::any_of(question.problem->budgets, [&](const Budget& budget) {
           return contains(budget.workloads, job) && contains(budget.workloads, question.subject);
         });
}

bool has_pods_beside(std::size_t index, const Question& question) {
  const Workload& subject = question.judged();
  const Workload& other = question.workload(index);
  if (other.stage != subject.stage && (other.stage != 0 || !subject.meets_release)) {
    return false;
  }
  return other.kind != Kind::Job || question.scenario == Scenario::Apply ||
         counts_as_healthy(index, question);
}

}  // namespace

std::vector<Scenario> scenarios_of(const Workload& workload, Rule rule) {
  std::vector<Scenario> scenarios = scenarios_for(workload, rule);
  std::erase_if(scenarios, [&](Scenario scenario) { return !has_scenario(workload, scenario); });
  return scenarios;
}

bool can_fail(const Question& question) {
  const Problem& problem = *question.problem;
  switch (question.rule) {
    case Rule::DrainBlocked:
      return std::ranges::any_of(problem.budgets, [&](const Budget& budget) {
        return contains(budget.workloads, question.subject);
      });
    case Rule::VolumeConflict:
      return std::ranges::any_of(problem.claims, [&](const Claim& claim) {
        return contains(claim.workloads, question.subject) && can_conflict(claim);
      });
    case Rule::NeverSettles:
      return may_lose_pods(question.judged()) || healthy_sizes(question.judged()).is_empty();
    default:
      return true;
  }
}

bool is_momentary(Rule rule) {
  return rule == Rule::Outage || rule == Rule::SingletonOverlap;
}

Sizes healthy_sizes(const Workload& workload) {
  int size = workload.replicas;
  if (workload.kind == Kind::DaemonSet) {
    size = 0;
    for (std::size_t node = 0; node < workload.fits.size(); ++node) {
      size += may_go(workload, node) ? 1 : 0;
    }
  } else if (workload.kind == Kind::Job) {
    size = workload.completions > 0 ? std::min(size, workload.completions) : size;
  } else if (workload.kind == Kind::Pod) {
    size = 1;
  } else if (size > 0 && !workload.autoscalers.empty()) {
    // No replicas at all would turn an autoscaler off.
    return {std::max(std::ranges::max(workload.autoscalers, {}, &Autoscaler::min_replicas).min_replicas, 1),
            std::ranges::min(workload.autoscalers, {}, &Autoscaler::max_replicas).max_replicas};
  }
  return {size, size};
}

int applied_size(const Workload& workload) {
  const Sizes sizes = healthy_sizes(workload);
  return sizes.is_empty() ? sizes.least : std::clamp(workload.replicas, sizes.least, sizes.most);
}

std::vector<Sizes> starting_sizes(const Question& question) {
  std::vector<Sizes> all(question.problem->workloads.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Workload& workload = question.workload(index);
    if (index != question.subject && !has_pods_beside(index, question)) {
      continue;
    }
    all[index] = healthy_sizes(workload);
    if (question.scenario == Scenario::Apply || all[index].is_empty()) {
      all[index].least = all[index].most = applied_size(workload);
    } else if (workload.kind == Kind::Job) {
      all[index].least = std::min(all[index].most, index == question.subject ? 1 : 0);
    }
  }
  return all;
}

std::string label_of(Scenario scenario) {
  constexpr std::array labels{"apply", "rollout", "drain", "node-loss", "eviction"};
  return labels.at(static_cast<std::size_t>(scenario));
}

std::string label_of(Rule rule) {
  return description_of(rule).name;
}

bool contains(const Indices& indices, std::size_t index) {
  return std::ranges::find(indices, index) != indices.end();
}

bool may_go(const Workload& workload, std::size_t node) {
  const Fit& fit = workload.fits[node];
  if (workload.node) {
    return workload.node == node && fit.is_selected && !fit.is_expelled;
  }
  return fit.is_selected && fit.is_tolerated && !fit.is_expelled;
}

bool may_lose_pods(const Workload& workload) {
  return workload.node ||
         (workload.kind != Kind::Job && std::ranges::any_of(workload.fits, &Fit::is_expelled_later));
}

bool can_conflict(const Claim& claim) {
  const bool is_exclusive = claim.access != Access::ManyNodes && !claim.is_per_ordinal;
  return is_exclusive || claim.topology || std::ranges::find(claim.reachable, false) != claim.reachable.end();
}

}  // namespace trawl::cluster::scenarios
