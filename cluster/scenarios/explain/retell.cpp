#include "cluster/scenarios/explain/retell.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

/// More like facts in a row than this are told as one step, and more nodes or steps than these are cut short.
constexpr std::size_t most_told_apart = 3;
constexpr std::size_t most_nodes_named = 6;
constexpr std::size_t most_steps = 60;

/// How many pods are on each node, by its position in the scope.
using Placement = std::map<std::size_t, int>;

std::string_view resource_of(Kind kind) {
  constexpr std::array resources{"deployment", "replicaset", "statefulset", "daemonset", "job", "pod"};
  return resources.at(static_cast<std::size_t>(kind));
}

/// Nothing for what keeps a pod from being created or evicted, rather than from running.
std::optional<std::string_view> complaint_about(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::Resource:
      return "node(s) had insufficient resources";
    case Obstacle::HostPort:
      return "node(s) didn't have free ports for the requested pod ports";
    case Obstacle::Affinity:
      return "node(s) didn't match pod affinity rules";
    case Obstacle::AntiAffinity:
      return "node(s) didn't match pod anti-affinity rules";
    case Obstacle::OthersAntiAffinity:
      return "node(s) didn't satisfy existing pods anti-affinity rules";
    case Obstacle::Spread:
      return "node(s) didn't match pod topology spread constraints";
    case Obstacle::Claim:
      return "its volume is tied to another node, or in use by another pod";
    case Obstacle::NoNode:
      return "every node is tainted, cordoned or not selected";
    default:
      return std::nullopt;
  }
}

/// The reason that Kubernetes gives such an event.
std::string_view reason_of(const Fact& fact) {
  switch (fact.verb) {
    case Verb::Creates:
      return "SuccessfulCreate";
    case Verb::Binds:
      return "Scheduled";
    case Verb::Starts:
      return "Started";
    case Verb::Completes:
      return "Completed";
    case Verb::Rejects:
      return "Rejected";
    case Verb::Deletes:
      if (fact.who == Actor::PodScheduler) {
        return "Preempted";
      }
      return fact.who == Actor::TaintController ? "TaintManagerEviction" : "SuccessfulDelete";
    case Verb::Preempts:
      return "FailedScheduling";
    case Verb::Withholds:
      return "Unhealthy";
    case Verb::Removes:
      return "Killing";
    case Verb::Scales:
      return fact.who == Actor::Autoscaler ? "SuccessfulRescale" : "ScalingReplicaSet";
    case Verb::Evicts:
    case Verb::Cordons:
      return "drain";
    case Verb::Uncordons:
      return "uncordon";
    case Verb::Disconnects:
      return "partition";
    case Verb::Taints:
      return "NodeNotReady";
    default:
      return "apply";
  }
}

class RunReteller {
 public:
  RunReteller(const ModelScope& scope, const Names& names, const std::vector<Blockage>& causes)
      : scope_(scope), names_(names), causes_(causes) {}

  counterexamples::Trace tell(const Run& run) && {
    for (std::size_t number = 0; number < run.facts.size(); ++number) {
      if (run.loop_start == number) {
        flush();
        trace_.loop_start = trace_.steps.size();
      }
      take(run.facts[number]);
    }
    flush();
    shorten();
    if (!is_momentary(scope_.rule) && scope_.rule != Rule::NeverSettles && scope_.rule != Rule::SpreadSkew) {
      tell_refusals();
    }
    if (run.loop_start && !trace_.loop_start) {
      trace_.loop_start = trace_.steps.size();
    }
    trace_.failure.summary = summary(run.available);
    return std::move(trace_);
  }

 private:
  struct Pod {
    std::string name;
    std::size_t app = 0;
    int revision = 0;
    std::optional<std::size_t> node;
    bool is_waiting = false;
    bool is_active = true;
  };

  /// A fact that has yet to be told, with the name that its pod had then.
  struct Untold {
    Fact fact;
    std::string pod;
  };

  [[nodiscard]] std::string object(std::size_t workload) const {
    const std::string_view kind =
        names_.kinds.empty() ? resource_of(scope_.workload(workload).kind) : names_.kinds[workload];
    return fmt::format("{}/{}", kind, names_.workloads[workload]);
  }

  [[nodiscard]] const std::string& node_name(std::size_t position) const {
    return names_.nodes[scope_.nodes[position]];
  }

  [[nodiscard]] std::string actor_of(const Fact& fact) const {
    constexpr std::array actors{"",
                                "kubectl",
                                "",
                                "deployment-controller",
                                "cronjob-controller",
                                "horizontal-pod-autoscaler",
                                "scheduler",
                                "kubelet",
                                "api-server",
                                "taint-eviction-controller",
                                "node-controller",
                                "network"};
    if (fact.who == Actor::DeploymentController &&
        object(scope_.workloads[fact.app]).starts_with("rollout/")) {
      return "rollouts-controller";
    }
    if (fact.who != Actor::OwningController) {
      return actors.at(static_cast<std::size_t>(fact.who));
    }
    const Workload& owner = scope_.workload(scope_.workloads[fact.app]);
    const Kind kind = owner.kind;
    if (owner.change.is_old() && fact.verb == Verb::Deletes) {
      return "garbage-collector";
    }
    return kind == Kind::Pod ? "kubectl"
                             : fmt::format("{}-controller",
                                           resource_of(kind == Kind::Deployment ? Kind::ReplicaSet : kind));
  }

  /// "node-1 (2), node-3".
  [[nodiscard]] std::string nodes_of(const Placement& placement) const {
    std::vector<std::string> parts;
    for (const auto& [position, count] : placement) {
      if (parts.size() < most_nodes_named) {
        parts.push_back(count == 1 ? node_name(position)
                                   : fmt::format("{} ({})", node_name(position), count));
      }
    }
    const std::size_t more = placement.size() - parts.size();
    return fmt::format("{}{}", fmt::join(parts, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
  }

  [[nodiscard]] Placement placement_of(std::size_t workload) const {
    Placement placement;
    for (const auto& [identity, pod] : pods_) {
      if (scope_.workloads[pod.app] == workload && pod.node && pod.is_active) {
        ++placement[*pod.node];
      }
    }
    return placement;
  }

  std::string name_for(const Fact& fact) {
    const std::size_t workload = scope_.workloads[fact.app];
    std::string stem = "pod/" + names_.workloads[workload];
    if (scope_.workload(workload).kind == Kind::Pod) {
      return stem;
    }
    if (fact.ordinal) {
      const Count first = names_.first_ordinals.empty() ? 0 : names_.first_ordinals[workload];
      return fmt::format("{}-{}", stem, first + *fact.ordinal);
    }
    if (scope_.rolls(workload)) {
      stem += fact.revision == 0 ? "-old" : "-new";
    }
    return fmt::format("{}-{}", stem, ++named_[stem]);
  }

  /// Keeps track of the pod, and returns its name.
  std::string follow(const Fact& fact) {
    if (fact.verb == Verb::Places || fact.verb == Verb::Creates) {
      pods_[fact.pod] = {name_for(fact), fact.app, fact.revision};
    }
    Pod& pod = pods_.at(fact.pod);
    pod.node = fact.node;
    pod.is_waiting = fact.verb == Verb::Creates || fact.verb == Verb::Binds || fact.verb == Verb::Preempts;
    pod.is_active = pod.is_active && (pod.is_waiting || fact.verb == Verb::Places ||
                                      fact.verb == Verb::Starts || fact.verb == Verb::Withholds);
    return pod.name;
  }

  void take(const Fact& fact) {
    std::string pod = fact.kind == ObjectKind::Pod ? follow(fact) : "";
    if (fact.verb == Verb::Begins) {
      begin();
      return;
    }
    if (fact.verb == Verb::Applies) {
      flush();
      tell_apply(fact);
      return;
    }
    // A whole rollout is long, and skew depends only on where pods come and go.
    const bool moves_a_pod = fact.verb == Verb::Binds || fact.verb == Verb::Deletes;
    if (fact.who == Actor::Nobody || (scope_.rule == Rule::SpreadSkew && !moves_a_pod)) {
      return;
    }
    if (!untold_.empty()) {
      const Fact& last = untold_.back().fact;
      if (fact.kind != ObjectKind::Pod || last.kind != fact.kind || last.who != fact.who ||
          last.verb != fact.verb || last.app != fact.app) {
        flush();
      }
    }
    untold_.push_back({fact, std::move(pod)});
  }

  void begin() {
    for (const std::size_t index : scope_.apps()) {
      if (scope_.scenario == Scenario::Apply) {
        say("kubectl", "apply", fmt::format("{} created", object(index)));
      } else if (scope_.first_size(index) > 0) {
        trace_.initial_notes.push_back(fmt::format("{0} has {1}/{1} pods ready, on {2}", object(index),
                                                   scope_.first_size(index), nodes_of(placement_of(index))));
      }
      if (scope_.rule == Rule::ScaleBlocked && scope_.most[index] != applied_size(scope_.workload(index))) {
        say("horizontal-pod-autoscaler", "SuccessfulRescale",
            fmt::format("scales {} to {}", object(index), scope_.most[index]));
      }
    }
  }

  void tell_apply(const Fact& fact) {
    if (scope_.scenario != Scenario::Change) {
      say("kubectl", "apply", "changes the pod template of " + object(scope_.workloads[fact.app]));
      return;
    }
    const Moment moment = scope_.moments().at(static_cast<std::size_t>(fact.to) - 1);
    // Lines of one quota come and go together, and a new one takes the place of an old one.
    std::map<std::string, bool> quotas;
    for (const std::size_t number : scope_.quotas) {
      const Quota& quota = scope_.problem->quotas[number];
      if (quota.from == moment || quota.until == moment) {
        quotas[names_.quotas.empty() ? "quota" : names_.quotas[number]] |= quota.from == moment;
      }
    }
    for (const auto& [name, is_applied] : quotas) {
      say("kubectl", "apply", fmt::format("{} resourcequota/{}", is_applied ? "applies" : "lifts", name));
    }
    for (const std::size_t index : scope_.apps()) {
      const Transition& change = scope_.workload(index).change;
      if (change.role != Transition::Role::Unchanged && change.moment == moment) {
        say("kubectl", "apply", about_update(index));
      }
    }
  }

  [[nodiscard]] std::string about_update(std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    if (!workload.change.has_counterpart()) {
      return fmt::format("{} {}", workload.change.is_old() ? "deletes" : "creates", object(index));
    }
    const Resize resize = resize_of(workload, scope_.first_size(index));
    const bool is_resized = has_scale(workload) && resize.applied != resize.before;
    return fmt::format(
        "applies {}{}{}", object(index), workload.change.rolls ? ", with a new pod template" : "",
        is_resized ? fmt::format(", which takes its replicas from {} to {}", resize.before, resize.applied)
                   : "");
  }

  void flush() {
    const std::size_t length = untold_.size() > most_told_apart ? untold_.size() : 1;
    for (std::size_t first = 0; first < untold_.size(); first += length) {
      const Fact& fact = untold_[first].fact;
      say(actor_of(fact), reason_of(fact),
          fact.kind == ObjectKind::Pod    ? about_pods(std::span(untold_).subspan(first, length))
          : fact.kind == ObjectKind::Node ? about_node(fact)
                                          : about_workload(fact));
    }
    untold_.clear();
  }

  [[nodiscard]] std::string about_pods(std::span<const Untold> alike) const {
    const Fact& fact = alike.front().fact;
    Placement placement;
    for (const Untold& each : alike) {
      if (each.fact.node) {
        ++placement[*each.fact.node];
      }
    }
    const bool is_one = alike.size() == 1;
    const std::string pods =
        is_one ? alike.front().pod
               : fmt::format("{} pods of {}", alike.size(), object(scope_.workloads[fact.app]));
    const std::string nodes = nodes_of(placement);
    const std::string where = placement.empty() ? "" : " on " + nodes;
    const char* is = is_one ? "is" : "are";
    switch (fact.verb) {
      case Verb::Creates:
        return fmt::format("creates {}{}", pods, where);
      case Verb::Binds:
        return fmt::format("assigns {} to {}", pods, nodes);
      case Verb::Starts:
        return fmt::format("{} {} Running and Ready{}", pods, is, where);
      case Verb::Withholds:
        return fmt::format("{} {} not Ready, since too few pods run", pods, is);
      case Verb::Preempts:
        return fmt::format("finds no node for {}, and makes room on one", pods);
      case Verb::Completes:
        return fmt::format("{} {} Completed", pods, is);
      case Verb::Rejects:
        return fmt::format("{} rejects {}, which {} Failed", nodes, pods, is);
      case Verb::Removes:
        return fact.who == Actor::ApiServer
                   ? fmt::format("removes {} with no grace period, before the kubelet has stopped anything",
                                 pods)
                   : fmt::format("{} {} stopped, and {} gone", pods, is_one ? "has" : "have", is);
      default:
        return fmt::format("{} {}{}{}",
                           fact.verb == Verb::Evicts         ? "evicts"
                           : fact.who == Actor::PodScheduler ? "preempts"
                                                             : "deletes",
                           pods, where, placement.empty() ? "" : fmt::format(", which {} Terminating", is));
    }
  }

  [[nodiscard]] std::string about_loss(std::size_t victim) const {
    if (scope_.scenario != Scenario::ZoneLoss) {
      return fmt::format("node/{} is lost", node_name(victim));
    }
    const auto& zones = scope_.problem->topologies[scope_.problem->zones.value()].domains;
    Placement lost = {{victim, 1}};
    for (std::size_t position = 0; position < scope_.nodes.size(); ++position) {
      if (zones[scope_.nodes[victim]] && zones[scope_.nodes[position]] == zones[scope_.nodes[victim]]) {
        lost[position] = 1;
      }
    }
    return "one zone is lost, with " + nodes_of(lost);
  }

  [[nodiscard]] std::string about_node(const Fact& fact) const {
    if (fact.verb == Verb::Disconnects && scope_.rule == Rule::BelowMinimum) {
      return about_loss(fact.node.value());
    }
    const char* what = fact.verb == Verb::Cordons       ? "cordoned"
                       : fact.verb == Verb::Uncordons   ? "drained, and uncordoned"
                       : fact.verb == Verb::Disconnects ? "is cut off, and its pods keep running"
                                                        : "is tainted as unreachable";
    return fmt::format("node/{} {}", node_name(fact.node.value()), what);
  }

  [[nodiscard]] std::string about_workload(const Fact& fact) const {
    const std::size_t workload = scope_.workloads[fact.app];
    if (fact.verb == Verb::Creates) {
      return fmt::format("starts the next run of {}", object(workload));
    }
    const std::string what = fact.who == Actor::Autoscaler
                                 ? object(workload)
                                 : fmt::format("the {} replica set of {}", fact.revision == 0 ? "old" : "new",
                                               names_.workloads[workload]);
    return fmt::format("scales {} from {} to {}", what, fact.from, fact.to);
  }

  void say(std::string_view actor, std::string_view action, std::string words) {
    trace_.steps.push_back({.action = fmt::format("{}.{}", actor, action),
                            .instance = std::string(actor),
                            .notes = {std::move(words)}});
  }

  /// Keeps the two ends of a long run.
  void shorten() {
    std::vector<counterexamples::Step>& steps = trace_.steps;
    if (steps.size() <= most_steps + 1 || trace_.loop_start) {
      return;
    }
    const auto first = steps.begin() + most_steps / 2;
    *first = {.action = "cluster.Omitted",
              .instance = "cluster",
              .notes = {fmt::format("goes on likewise for {} steps", steps.size() - most_steps)}};
    steps.erase(first + 1, steps.end() - most_steps / 2);
  }

  /// What is refused again and again once the run has come to its end.
  void tell_refusals() {
    std::vector<std::string_view> complaints;
    bool is_over_quota = false;
    for (const Blockage& cause : causes_) {
      const std::optional<std::string_view> complaint = complaint_about(cause.obstacle);
      if (complaint && std::ranges::find(complaints, *complaint) == complaints.end()) {
        complaints.push_back(*complaint);
      }
      is_over_quota |= cause.obstacle == Obstacle::Quota;
    }
    if (is_over_quota) {
      say("api-server", "FailedCreate", "a pod is forbidden: exceeded quota");
    }
    std::size_t told = 0;
    for (const auto& [identity, pod] : pods_) {
      const bool is_outdated = scope_.rolls(scope_.subject) && pod.revision == 0;
      if (scope_.workloads[pod.app] != scope_.subject || is_outdated || !pod.is_waiting ||
          complaints.empty() ||
          (scope_.judged().node && complaints.front() != complaint_about(Obstacle::Claim)) ||
          ++told > most_told_apart) {
        continue;
      }
      if (pod.node) {
        say("attachdetach-controller", "FailedAttachVolume",
            fmt::format("{} stays in ContainerCreating: {}", pod.name, *complaint_about(Obstacle::Claim)));
      } else {
        say("scheduler", "FailedScheduling",
            fmt::format("{} stays Pending: {}", pod.name, fmt::join(complaints, "; ")));
      }
    }
    if (scope_.rule == Rule::DrainBlocked) {
      say("api-server", "refuse",
          causes_.at(0).obstacle == Obstacle::SeveralBudgets
              ? "cannot evict a pod that has more than one PodDisruptionBudget"
              : "cannot evict pod as it would violate the pod's disruption budget");
    }
  }

  [[nodiscard]] std::string summary(int available) const {
    const std::string subject = object(scope_.subject);
    const std::string ready = fmt::format("{}/{} pods ready", available, scope_.size());
    switch (scope_.rule) {
      case Rule::NeverReady:
      case Rule::ScaleBlocked:
        return fmt::format("{} stays at {}", subject, ready);
      case Rule::RolloutStuck:
        return fmt::format("the rollout of {} goes no further, with {}", subject, ready);
      case Rule::DrainBlocked:
        return fmt::format("the drain waits for ever, while {} has {}", subject, ready);
      case Rule::SingletonOverlap:
        return fmt::format("two pods of {} run at once", subject);
      case Rule::VolumeConflict:
        return fmt::format("a pod of {} waits for ever on its volume", subject);
      case Rule::Outage:
        return fmt::format("{} has {}", subject, ready);
      case Rule::SpreadSkew:
        return fmt::format("the rollout of {} ends with its pods spread beyond maxSkew, on {}", subject,
                           nodes_of(placement_of(scope_.subject)));
      case Rule::BelowMinimum:
        return fmt::format("{} has {}, and needs {}", subject, ready, scope_.least_ready());
      case Rule::ScaleReset:
      case Rule::ApplyRefused:
      case Rule::InstallStuck:
      case Rule::NeverSettles:
        break;
    }
    return fmt::format("{} goes on like this for ever", subject);
  }

  const ModelScope& scope_;
  const Names& names_;
  const std::vector<Blockage>& causes_;
  counterexamples::Trace trace_;
  /// By the model's names.
  std::map<std::string, Pod> pods_;
  std::map<std::string, int> named_;
  std::vector<Untold> untold_;
};

}  // namespace

counterexamples::Trace retell(const Run& run, const ModelScope& scope, const Names& names,
                              const std::vector<Blockage>& causes) {
  return RunReteller(scope, names, causes).tell(run);
}

}  // namespace trawl::cluster::scenarios
