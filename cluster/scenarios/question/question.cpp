#include "cluster/scenarios/question/question.h"

#include <algorithm>
#include <array>

#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

using Role = Transition::Role;

bool has_scenario(const Question& question, Scenario scenario) {
  const Workload& workload = question.judged();
  switch (scenario) {
    case Scenario::Rollout:
      return has_rollouts(workload);
    case Scenario::Drain:
      return workload.kind != Kind::DaemonSet;
    case Scenario::NodeLoss:
      // A successor on the same node could not start.
      return !workload.node || question.rule != Rule::SingletonOverlap;
    case Scenario::ZoneLoss:
      return question.problem->zones.has_value();
    case Scenario::OtherRollout:
      return std::ranges::any_of(question.problem->workloads, [&](const Workload& other) {
        return has_rollouts(other) && outranks(other, workload);
      });
    default:
      return true;
  }
}

std::vector<Scenario> scenarios_for(const Workload& workload, Rule rule) {
  using enum Scenario;
  const auto only_if = [](bool applies, std::initializer_list<Scenario> scenarios) {
    return applies ? std::vector(scenarios) : std::vector<Scenario>();
  };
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
      return only_if(workload.is_singleton, {Rollout, NodeLoss, Eviction});
    case Rule::Outage:
      return only_if(workload.kind != Kind::Job && healthy_sizes(workload).most >= 2,
                     {Rollout, Drain, OtherRollout});
    case Rule::SpreadSkew:
      return only_if(!workload.spread.empty() && workload.kind != Kind::DaemonSet, {Rollout});
    case Rule::BelowMinimum:
      return only_if(workload.kind != Kind::Job && workload.min_available != Quorum(),
                     {NodeLoss, ZoneLoss, Rollout, Drain, OtherRollout});
    case Rule::ScaleBlocked:
      return only_if(!workload.autoscalers.empty() && healthy_sizes(workload).most > applied_size(workload),
                     {Apply});
    case Rule::ScaleReset:
    case Rule::ApplyRefused:
    case Rule::InstallStuck:
      break;
  }
  return {};
}

/// What a rollout can break, a change can if it replaces the pods. Otherwise it adds some, removes some, or
/// has them preempted.
bool is_judged_in_change(const Question& question) {
  const Workload& workload = question.judged();
  const Transition& change = workload.change;
  const std::vector<Scenario> usual = scenarios_for(workload, question.rule);
  if (change.is_old() || usual.empty()) {
    return false;
  }
  if (change.rolls) {
    return std::ranges::count(usual, Scenario::Rollout) != 0;
  }
  if (question.rule == Rule::NeverReady || question.rule == Rule::VolumeConflict) {
    return change.is_applied();
  }
  const auto may_preempt_it = [&](const Workload& other) {
    return other.change.is_applied() && outranks(other, workload);
  };
  return counts_ready_pods(question.rule) && change.role != Role::Added &&
         (change.role == Role::Updated || std::ranges::any_of(question.problem->workloads, may_preempt_it));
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

std::vector<Scenario> scenarios_of(const Question& question) {
  if (question.problem->is_change) {
    return is_judged_in_change(question) ? std::vector{Scenario::Change} : std::vector<Scenario>();
  }
  std::vector<Scenario> scenarios = scenarios_for(question.judged(), question.rule);
  std::erase_if(scenarios, [&](Scenario scenario) { return !has_scenario(question, scenario); });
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
  return counts_ready_pods(rule) || rule == Rule::SingletonOverlap;
}

bool counts_ready_pods(Rule rule) {
  return rule == Rule::Outage || rule == Rule::BelowMinimum;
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
    if (question.rule == Rule::ScaleBlocked && !workload.autoscalers.empty() && !all[index].is_empty()) {
      all[index].least = index == question.subject ? all[index].most : all[index].least;
    } else if (workload.kind == Kind::Job && question.scenario == Scenario::Change) {
      all[index].least = all[index].most = std::min(all[index].most, 1);
    } else if (question.scenario == Scenario::Apply || all[index].is_empty() ||
               workload.change.role == Role::Added) {
      all[index].least = all[index].most = applied_size(workload);
    } else if (workload.kind == Kind::Job) {
      all[index].least = std::min(all[index].most, index == question.subject ? 1 : 0);
    }
  }
  return all;
}

Resize resize_of(const Workload& updated, int before) {
  if (!has_scale(updated)) {
    const int size = applied_size(updated);
    return {before, size, size};
  }
  const int written = updated.change.reset.value_or(before);
  const Sizes allowed = healthy_sizes(updated);
  const int after = updated.autoscalers.empty() ? written
                    : allowed.is_empty()        ? allowed.least
                                         : std::clamp(std::max(before, written), allowed.least, allowed.most);
  return {before, std::min(written, after), after};
}

void follow_old_sizes(const Problem& problem, std::vector<Sizes>& sizes) {
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    if (const Workload& workload = problem.workloads[index]; workload.change.role == Role::Updated) {
      const Sizes before = sizes[workload.change.counterpart];
      sizes[index] = {resize_of(workload, before.least).after, resize_of(workload, before.most).after};
    }
  }
}

std::string label_of(Scenario scenario) {
  constexpr std::array labels{"apply",    "rollout",   "drain",         "node-loss",
                              "eviction", "zone-loss", "other-rollout", "change"};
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

bool has_rollouts(const Workload& workload) {
  return workload.strategy != Strategy::None &&
         (workload.kind == Kind::Deployment || workload.kind == Kind::StatefulSet ||
          workload.kind == Kind::DaemonSet);
}

bool may_preempt(const Workload& workload) {
  return workload.preempts && !workload.node;
}

bool outranks(const Workload& workload, const Workload& other) {
  return may_preempt(workload) && other.kind != Kind::Job && other.priority < workload.priority;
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
