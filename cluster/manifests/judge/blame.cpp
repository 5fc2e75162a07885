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
  const std::string resource = line.resource == "pods" ? "room" : line.resource;
  if (line.until) {
    return {fmt::format("ResourceQuota {} has no {} left for another pod, and changes only in a later stage",
                        line.quota, resource),
            failure.workload().meta.place};
  }
  return {fmt::format("ResourceQuota {} has no {} left for another pod", line.quota, resource), line.place};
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
  if (failure.group.members[other].change.is_old()) {
    const bool is_own = name_of(workload.meta) == name_of(failure.workload().meta);
    return {fmt::format("the anti-affinity of {} leaves no node for a new pod",
                        is_own ? "its old pods" : "the old pods of " + title_of(workload.meta)),
            failure.workload().strategy_place};
  }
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

Blame missing_peers(const Failure& failure) {
  const Workload& workload = failure.workload();
  const PodCount& needs = workload.meta.directives.ready_needs;
  const bool is_in_order = workload.kind == WorkloadKind::StatefulSet && !workload.parallel;
  return {fmt::format(
              "a pod is ready only while {} of its {} run{}", needs.is_majority ? "a majority" : needs.text(),
              counted(failure.decision.replicas, "replica"),
              is_in_order ? ", and with OrderedReady the next is made only once the last is ready" : ""),
          needs.place};
}

Blame preempted(const Failure& failure, std::size_t other) {
  const Workload& preemptor = failure.group.members.at(other).workload;
  return {fmt::format("{} has a higher priority, and preempts its pods", title_of(preemptor.meta)),
          preemptor.pod.priority_class_place};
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
    case Obstacle::Peers:
      return missing_peers(failure);
    case Obstacle::Preemptor:
      return preempted(failure, cause.index);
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
      (failure.is_rollout() && workload.max_surge.value == 0 &&
       (workload.strategy == Strategy::Recreate || workload.kind == WorkloadKind::DaemonSet)) ||
      (failure.sufferer().is_job() && !workload.job.replaces_terminating &&
       !failure.sufferer().runs_overlap());
  if (workload.pod.termination_grace_seconds == 0 && waits_for_old_pod) {
    return {"with terminationGracePeriodSeconds: 0, a deleted pod is replaced before its process has stopped",
            workload.pod.grace_place};
  }
  if (failure.is_rollout()) {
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
    return {fmt::format("PodDisruptionBudget {} ({}: {}) lets {} of its {} go at once", budget.meta.name,
                        budget.max_unavailable ? "maxUnavailable" : "minAvailable", amount.text(),
                        failure.rule == Rule::Outage && failure.decision.causes.empty() ? "all" : "too many",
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

Blame too_fast(const Failure& failure) {
  const Workload& workload = failure.workload();
  if (workload.strategy == Strategy::Recreate) {
    return {"Recreate stops every old pod before it starts a new one", workload.strategy_place};
  }
  const bool lets_all_go = failure.rule == Rule::Outage && failure.decision.causes.empty();
  return {fmt::format("maxUnavailable: {} lets {} go at once", workload.max_unavailable.text(),
                      lets_all_go ? "every old pod" : "too many old pods"),
          workload.max_unavailable.place};
}

Blame crowded(const Failure& failure) {
  const Workload& workload = failure.workload();
  const int size = failure.decision.replicas;
  const PodCount& minimum = workload.meta.directives.min_available;
  if (scenarios::Quorum{minimum.pods, minimum.is_majority}.of(size) >= size) {
    return {"it has no pod to spare", workload.replicas_place};
  }
  const PodSpec& pod = workload.pod;
  Place place = pod.anti_affinity.empty() ? pod.place : pod.anti_affinity.front().place;
  if (!pod.spread.empty()) {
    place = pod.spread.front().place;
  }
  return {fmt::format("too many of its pods can be {}",
                      failure.decision.scenario == Scenario::ZoneLoss ? "in one zone" : "on one node"),
          place};
}

/// What takes the pods away.
Blame loss_of_pods(const Failure& failure) {
  const scenarios::Decision& decision = failure.decision;
  const scenarios::Transition& change = failure.sufferer().change;
  if (!decision.causes.empty() && decision.causes.front().obstacle == Obstacle::Preemptor) {
    return explain(failure, decision.causes.front());
  }
  if (decision.scenario == Scenario::Change && change.reset && *change.reset < decision.old_replicas &&
      (!change.rolls || *change.reset <= std::max(decision.ready, 1))) {
    return {fmt::format("the apply takes its replicas from {} to {}", decision.old_replicas, *change.reset),
            failure.workload().replicas_place};
  }
  if (failure.is_rollout()) {
    return too_fast(failure);
  }
  return decision.scenario == Scenario::Drain ? unprotected(failure) : crowded(failure);
}

Blame too_few_ready(const Failure& failure) {
  Blame found = loss_of_pods(failure);
  if (!failure.decision.causes.empty() && failure.decision.causes.back().obstacle == Obstacle::Peers) {
    found.message += ", and its pods are ready only while enough of them run";
  }
  return found;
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
  const bool is_rollout = failure.is_rollout();
  if (causes.empty()) {
    return {"", is_rollout ? workload.strategy_place : workload.replicas_place};
  }
  Blame first = explain(failure, causes.front());
  if (causes.front().obstacle == Obstacle::Budget && causes.size() > 1 &&
      causes[1].obstacle != Obstacle::Budget) {
    first.message += ", and " + explain(failure, causes[1]).message;
  }
  if (is_rollout && workload.strategy == Strategy::BlueGreen) {
    first.message += workload.weights.empty()
                         ? ", and every old pod stays until all the new ones are ready"
                         : ", and old pods stay until their traffic has moved to new ones";
  } else if (is_rollout && workload.strategy == Strategy::Canary && workload.max_surge.value > 0) {
    first.message += ", and the canary waits for that pod before it goes on";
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

std::string event_of(const Failure& failure) {
  if (failure.group.is_change) {
    return failure.is_rollout() ? "the rollout of this change" : "this change";
  }
  switch (failure.decision.scenario) {
    case Scenario::Drain:
      return "a node upgrade";
    case Scenario::NodeLoss:
      return "the loss of a node";
    case Scenario::ZoneLoss:
      return "the loss of a zone";
    case Scenario::OtherRollout:
      return "another workload's rollout";
    default:
      return "a rollout";
  }
}

std::string minimum_of(const Failure& failure) {
  const PodCount& minimum = failure.workload().meta.directives.min_available;
  return minimum.is_majority ? "a majority" : "the " + minimum.text() + " that it needs";
}

const Autoscaler& lowest_ceiling(const Failure& failure) {
  return *std::ranges::min_element(failure.sufferer().autoscalers, {}, &Autoscaler::max_replicas);
}

std::string symptom(const Failure& failure) {
  const bool always = failure.decision.is_always;
  switch (failure.rule) {
    case Rule::NeverReady:
      return std::string(failure.group.is_change ? "in this change " : "") +
             (always ? "it never has all its pods ready" : "it can settle short of its pods");
    case Rule::RolloutStuck:
      return fmt::format("{} {}", event_of(failure), always ? "never finishes" : "may never finish");
    case Rule::DrainBlocked:
      return always ? "a drain never finishes" : "a drain may never finish";
    case Rule::SingletonOverlap:
      return "two of its pods can run at once";
    case Rule::VolumeConflict:
      return "a pod can wait for its volume for ever";
    case Rule::Outage:
      return fmt::format("{} {} no pod ready", event_of(failure), always ? "leaves" : "can leave");
    case Rule::BelowMinimum:
      return fmt::format("{} {} {} of its {} ready, short of {}", event_of(failure),
                         always && failure.is_rollout() ? "leaves" : "can leave", failure.decision.ready,
                         counted(failure.decision.replicas, "pod"), minimum_of(failure));
    case Rule::ScaleBlocked:
      return fmt::format("{} allows it {} replicas, but {} {} all run",
                         title_of(lowest_ceiling(failure).meta), lowest_ceiling(failure).max_replicas,
                         failure.decision.replicas, always ? "cannot" : "may not");
    case Rule::SpreadSkew:
      return event_of(failure) + " can end with its pods spread unevenly";
    case Rule::ScaleReset:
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
  if (scenarios::counts_ready_pods(failure.rule)) {
    return too_few_ready(failure);
  }
  return failure.rule == Rule::SpreadSkew ? skew(failure) : obstacle(failure);
}

}  // namespace

bool Failure::is_rollout() const {
  return decision.scenario == Scenario::Rollout ||
         (decision.scenario == Scenario::Change && sufferer().change.rolls);
}

Blame blame(const Failure& failure) {
  Blame found = reason(failure);
  found.message = symptom(failure) + (found.message.empty() ? "" : ": " + found.message);
  if (found.place.line == 0) {
    found.place = failure.workload().meta.place;
  }
  return found;
}

}  // namespace trawl::cluster
