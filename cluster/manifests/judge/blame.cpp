#include "cluster/manifests/judge/blame.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/library/rules.h"
#include "cluster/manifests/groups/selection.h"
#include "cluster/scenarios/question/allowances.h"
#include "support/quantities.h"

namespace trawl::cluster {
namespace {

using scenarios::Obstacle;
using scenarios::Rule;
using scenarios::Scenario;

Blame no_node(const Failure& failure) {
  const PodSpec& pod = failure.workload().pod;
  if (!pod.node_name.empty()) {
    return {fmt::format("nodeName sends its pods to {}, which rejects them", pod.node_name),
            pod.node_name_place};
  }
  const std::vector<Requirement>& selector = pod.node_selector.requirements;
  Place place = pod.node_affinity ? pod.node_affinity_place : pod.place;
  if (!selector.empty()) {
    place = selector.front().place;
  }
  const auto& fits = failure.tables.problem.workloads[failure.member].fits;
  if (std::ranges::none_of(fits, &scenarios::Fit::is_selected)) {
    return {"it selects no node", place};
  }
  return {"every node that it selects is cordoned, or has a taint that it does not tolerate", place};
}

Blame over_quota(const Failure& failure, const QuotaLine& line) {
  if (std::ranges::binary_search(line.unset, failure.sufferer().position)) {
    return {
        fmt::format("ResourceQuota {} limits {}, so it refuses a pod with a container that does not set it",
                    line.quota, line.resource),
        failure.workload().pod.resources_place};
  }
  return {fmt::format("ResourceQuota {} has no {} left for another pod", line.quota,
                      line.resource == "pods" ? "room" : line.resource),
          line.place};
}

Blame held_claim(const Failure& failure, std::size_t index) {
  const Mount& mount = failure.tables.mounts.at(index);
  const scenarios::Claim& claim = failure.tables.problem.claims[index];
  const auto& fits = failure.tables.problem.workloads[failure.member].fits;
  bool is_out_of_reach = !claim.reachable.empty();
  for (std::size_t node = 0; node < claim.reachable.size(); ++node) {
    if (claim.reachable[node] && fits[node].is_selected && fits[node].is_tolerated) {
      is_out_of_reach = false;
    }
  }
  const bool is_tied = mount.reach || claim.topology;
  const bool is_drain = failure.decision.scenario == Scenario::Drain;
  if (!is_out_of_reach && mount.access == scenarios::Access::OnePod && !mount.is_per_ordinal && !is_drain) {
    return {fmt::format("claim {} is ReadWriteOncePod, and another pod holds it", mount.claim),
            mount.access_place};
  }
  if (is_out_of_reach || mount.is_placed_early ||
      (is_tied && (mount.is_per_ordinal || mount.access != scenarios::Access::OneNode))) {
    return {
        fmt::format("the volume of claim {} is tied to a node or zone where the pod cannot run", mount.claim),
        mount.reach_place};
  }
  return {fmt::format("claim {} is ReadWriteOnce, and its volume is {} another node", mount.claim,
                      is_tied ? "tied or attached to" : "held by a pod on"),
          mount.access_place};
}

Blame strict_budget(const Failure& failure, const DisruptionBudget& budget) {
  if (!budget.min_available && !budget.max_unavailable) {
    return {
        fmt::format("PodDisruptionBudget {} has neither minAvailable nor maxUnavailable, so it refuses every "
                    "eviction",
                    budget.meta.name),
        budget.meta.place};
  }
  const bool is_maximum = budget.max_unavailable.has_value();
  const IntOrPercent amount = budget.max_unavailable.value_or(budget.min_available.value_or(IntOrPercent{}));
  if (is_maximum || amount.percent) {
    const WorkloadKind kind = failure.workload().kind;
    if (kind == WorkloadKind::Pod || failure.sufferer().is_job()) {
      return {fmt::format("PodDisruptionBudget {} needs a number of replicas to work from, which a {} lacks",
                          budget.meta.name, failure.workload().meta.kind),
              amount.place};
    }
  }
  const bool is_scaled = !failure.sufferer().autoscalers.empty();
  return {fmt::format("PodDisruptionBudget {} ({}: {}) refuses the eviction at {}{}", budget.meta.name,
                      is_maximum ? "maxUnavailable" : "minAvailable", amount.text(),
                      counted(failure.decision.replicas, "replica"),
                      is_scaled ? ", a size that its autoscaler allows" : ""),
          amount.place};
}

Blame repelled(const Failure& failure, std::size_t other) {
  const Workload& workload = failure.group.members.at(other).workload;
  const PodIndex index(templates_of(failure.group.members));
  const auto term = std::ranges::find_if(workload.pod.anti_affinity, [&](const PodAffinityTerm& candidate) {
    return std::ranges::binary_search(index.selected(other, candidate), failure.member);
  });
  return {fmt::format("the anti-affinity of {} leaves no node for another pod", title_of(workload.meta)),
          term == workload.pod.anti_affinity.end() ? workload.pod.place : term->place};
}

Blame expelled(const PodSpec& pod) {
  if (!pod.node_name.empty()) {
    return {fmt::format("nodeName sends each new pod to {}, whose NoExecute taint removes it", pod.node_name),
            pod.node_name_place};
  }
  const auto limited =
      std::ranges::find_if(pod.tolerations, [](const Toleration& each) { return each.seconds.has_value(); });
  return {"its pods are placed on a node whose NoExecute taint they tolerate only for a while",
          limited == pod.tolerations.end() ? pod.place : limited->place};
}

Blame rival_autoscalers(const Member& member) {
  const auto highest = std::ranges::max_element(member.autoscalers, {}, &Autoscaler::min_replicas);
  const auto lowest = std::ranges::min_element(member.autoscalers, {}, &Autoscaler::max_replicas);
  if (highest == member.autoscalers.end()) {
    return {"its replicas are rewritten", member.workload.replicas_place};
  }
  return {fmt::format("{} wants at least {}, and {} at most {}", title_of(highest->meta),
                      counted(highest->min_replicas, "replica"), lowest->meta.name, lowest->max_replicas),
          highest->min_place};
}

Blame taken_port(const PodSpec& pod) {
  const HostPort& port = pod.host_ports.at(0);
  return {fmt::format(
              "{} {} on every node that it can use{}",
              pod.host_ports.size() == 1 ? fmt::format("host port {}", port.port) : "one of its host ports",
              "is taken", pod.host_network ? " (with hostNetwork, each containerPort is a host port)" : ""),
          port.place};
}

Blame explain(const Failure& failure, const scenarios::Blockage& cause) {
  const PodSpec& pod = failure.workload().pod;
  const Group& group = failure.group;
  switch (cause.obstacle) {
    case Obstacle::NoNode:
      return no_node(failure);
    case Obstacle::Resource:
      return {
          fmt::format("no node has enough allocatable {} left for another pod", group.scarce.at(cause.index)),
          pod.resources_place};
    case Obstacle::Quota:
      return over_quota(failure, group.quotas.at(cause.index));
    case Obstacle::Claim:
      return held_claim(failure, cause.index);
    case Obstacle::Budget:
      return strict_budget(failure, group.budgets.at(cause.index));
    case Obstacle::Affinity: {
      const PodAffinityTerm& term = pod.affinity.at(cause.index);
      return {fmt::format("no usable node meets its pod affinity on {}", term.topology_key), term.place};
    }
    case Obstacle::AntiAffinity: {
      const PodAffinityTerm& term = pod.anti_affinity.at(cause.index);
      return {fmt::format("its anti-affinity on {} leaves no node for another pod", term.topology_key),
              term.place};
    }
    case Obstacle::Spread: {
      const SpreadConstraint& spread = pod.spread.at(cause.index);
      return {fmt::format("its spread constraint on {} (maxSkew: {}) leaves no node for another pod",
                          spread.topology_key, spread.max_skew),
              spread.place};
    }
    case Obstacle::OthersAntiAffinity:
      return repelled(failure, cause.index);
    case Obstacle::HostPort:
      return taken_port(pod);
    case Obstacle::SeveralBudgets: {
      const DisruptionBudget& budget = group.budgets.at(cause.index);
      return {fmt::format(
                  "PodDisruptionBudget {} is a second budget on its pods, and such pods cannot be evicted",
                  budget.meta.name),
              budget.selector ? budget.selector->place : budget.meta.place};
    }
    case Obstacle::Taint:
      return expelled(pod);
    case Obstacle::Autoscalers:
      break;
  }
  return rival_autoscalers(failure.sufferer());
}

Blame overlap(const Failure& failure) {
  const Workload& workload = failure.workload();
  if (failure.decision.replicas > 1) {
    return {fmt::format("it runs {}", counted(failure.decision.replicas, "replica")),
            workload.replicas_place};
  }
  const bool waits_for_old_pod =
      workload.kind == WorkloadKind::StatefulSet ||
      (failure.decision.scenario == Scenario::Rollout && workload.max_surge.value == 0 &&
       (workload.strategy == Strategy::Recreate || workload.kind == WorkloadKind::DaemonSet)) ||
      (failure.sufferer().is_job() && !workload.job.replaces_terminating &&
       !failure.sufferer().runs_overlap());
  if (workload.pod.termination_grace_seconds == 0 && waits_for_old_pod) {
    return {"with terminationGracePeriodSeconds: 0, a deleted pod is replaced before its process has stopped",
            workload.pod.grace_place};
  }
  if (failure.decision.scenario == Scenario::Rollout) {
    return {"a rolling update starts the new pod before the old one has stopped", workload.strategy_place};
  }
  if (failure.decision.scenario == Scenario::NodeLoss && failure.sufferer().runs_overlap()) {
    return {fmt::format(
                "concurrencyPolicy: {} starts the next run while a pod of the last is left on a lost node",
                workload.job.concurrency_policy),
            workload.job.concurrency_place};
  }
  const char* event = failure.decision.scenario == Scenario::NodeLoss ? "a node's loss" : "an eviction";
  return {
      fmt::format("after {}, a {} replaces the pod while it is still terminating", event, workload.meta.kind),
      failure.sufferer().is_job() ? workload.job.replacement_place : workload.meta.place};
}

Blame unprotected(const Failure& failure) {
  const scenarios::Indices covering = scenarios::budgets_over(failure.tables.problem, failure.member);
  if (!covering.empty()) {
    const DisruptionBudget& budget = failure.group.budgets[covering.front()];
    const IntOrPercent amount =
        budget.max_unavailable.value_or(budget.min_available.value_or(IntOrPercent{}));
    return {fmt::format("PodDisruptionBudget {} ({}: {}) lets all of its {} go at once", budget.meta.name,
                        budget.max_unavailable ? "maxUnavailable" : "minAvailable", amount.text(),
                        counted(failure.decision.replicas, "replica")),
            amount.place};
  }
  std::string message =
      "no PodDisruptionBudget makes an eviction wait until the last one's replacement is ready";
  const std::vector<std::string>& idle = failure.sufferer().idle_budgets;
  if (!idle.empty()) {
    message += fmt::format("; PodDisruptionBudget {} {} none of its pods", fmt::join(idle, " and "),
                           idle.size() == 1 ? "selects" : "select");
  }
  return {message, failure.workload().replicas_place};
}

Blame outage(const Failure& failure) {
  const Workload& workload = failure.workload();
  if (failure.decision.scenario != Scenario::Rollout) {
    return unprotected(failure);
  }
  if (workload.strategy == Strategy::Recreate) {
    return {"Recreate stops every old pod before it starts a new one", workload.strategy_place};
  }
  return {fmt::format("maxUnavailable: {} lets every old pod go at once", workload.max_unavailable.text()),
          workload.max_unavailable.place};
}

Blame skew(const Failure& failure) {
  const auto& causes = failure.decision.causes;
  const auto cause = std::ranges::find(causes, Obstacle::Spread, &scenarios::Blockage::obstacle);
  const SpreadConstraint& spread = failure.workload().pod.spread.at(cause == causes.end() ? 0 : cause->index);
  return {fmt::format("maxSkew: {} on {} is enforced only when a pod is placed, and counts pods that then go",
                      spread.max_skew, spread.topology_key),
          spread.place};
}

/// The first obstacle, and what makes it matter.
Blame obstacle(const Failure& failure) {
  const auto& causes = failure.decision.causes;
  const Workload& workload = failure.workload();
  const bool is_rollout = failure.decision.scenario == Scenario::Rollout;
  if (causes.empty()) {
    return {"", is_rollout ? workload.strategy_place : workload.replicas_place};
  }
  Blame first = explain(failure, causes.front());
  if (causes.front().obstacle == Obstacle::Budget && causes.size() > 1 &&
      causes[1].obstacle != Obstacle::Budget) {
    first.message += ", and " + explain(failure, causes[1]).message;
  }
  const bool is_surging = workload.strategy == Strategy::RollingUpdate && workload.max_surge.value > 0;
  const IntOrPercent& unavailable = workload.max_unavailable;
  if (is_rollout && is_surging &&
      library::rounded_down({unavailable.value, unavailable.percent}, failure.decision.replicas) == 0) {
    first.message += ", and no old pod may go first";
    if (unavailable.percent && workload.kind == WorkloadKind::Deployment) {
      first.message += fmt::format(" (maxUnavailable: {} of {} rounds down to 0)", unavailable.text(),
                                   failure.decision.replicas);
    }
  }
  return first;
}

std::string symptom(const Failure& failure) {
  const bool always = failure.decision.is_always;
  switch (failure.rule) {
    case Rule::NeverReady:
      return always ? "it never has all its pods ready" : "it can settle short of its pods";
    case Rule::RolloutStuck:
      return always ? "a rollout never finishes" : "a rollout may never finish";
    case Rule::DrainBlocked:
      return always ? "a drain never finishes" : "a drain may never finish";
    case Rule::SingletonOverlap:
      return "two of its pods can run at once";
    case Rule::VolumeConflict:
      return "a pod can wait for its volume for ever";
    case Rule::Outage:
      return fmt::format("a {} {} no pod ready",
                         failure.decision.scenario == Scenario::Rollout ? "rollout" : "node upgrade",
                         always ? "leaves" : "can leave");
    case Rule::SpreadSkew:
      return "a rollout can end with its pods spread unevenly";
    case Rule::BelowMinimum:
    case Rule::ScaleReset:
    case Rule::ScaleBlocked:
    case Rule::ApplyRefused:
    case Rule::InstallStuck:
    case Rule::NeverSettles:
      break;
  }
  return "it never settles";
}

Blame reason(const Failure& failure) {
  if (failure.rule == Rule::SingletonOverlap) {
    return overlap(failure);
  }
  if (failure.rule == Rule::Outage) {
    return outage(failure);
  }
  return failure.rule == Rule::SpreadSkew ? skew(failure) : obstacle(failure);
}

}  // namespace

Blame blame(const Failure& failure) {
  Blame found = reason(failure);
  found.message = symptom(failure) + (found.message.empty() ? "" : ": " + found.message);
  if (found.place.line == 0) {
    found.place = failure.workload().meta.place;
  }
  return found;
}

}  // namespace trawl::cluster
