// Reads the notes that start with @, which write_rules.cpp and write_model.cpp put into each model, and the
// library's notes on scaling. Steps with none of them are the controllers' own affair, and are left out.
#include "cluster/scenarios/retell.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "cluster/scenarios/write_budgets.h"

namespace trawl::cluster::scenarios {
namespace {

using Words = std::vector<std::string>;

Words words_of(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '{' || letter == '}' || letter == ','; }, ' ');
  std::istringstream stream(text);
  Words words;
  for (std::string word; stream >> word;) {
    words.push_back(word);
  }
  return words;
}

std::string_view resource_of(Kind kind) {
  constexpr std::array resources{"deployment", "replicaset", "statefulset", "daemonset", "job", "pod"};
  return resources.at(static_cast<std::size_t>(kind));
}

std::string_view complaint_about(Obstacle obstacle) {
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
    default:
      return "every node is tainted, cordoned or not selected";
  }
}

struct PodState {
  std::string node;
  std::string phase;
  bool is_ready = false;
  bool is_deleting = false;

  [[nodiscard]] bool is_bound() const { return node != "none"; }
};

struct Pod {
  std::string name;
  std::size_t workload = 0;
  PodState state;
};

class Reteller {
 public:
  Reteller(const Scope& scope, const Names& names, Rule rule, const std::vector<NamedCause>& obstacles)
      : scope_(scope), names_(names), rule_(rule), obstacles_(obstacles) {}

  Retelling run(const counterexamples::Trace& trace) {
    counterexamples::Trace& told = decision_.trace;
    for (std::size_t number = 0; number < trace.steps.size(); ++number) {
      if (trace.loop_start == number) {
        told.loop_start = told.steps.size();
      }
      action_ = trace.steps[number].action;
      for (const std::string& note : trace.steps[number].notes) {
        read(note);
      }
    }
    conclude();
    if (trace.loop_start && !told.loop_start) {
      told.loop_start = told.steps.size();
    }
    decision_.result = Result::Fails;
    decision_.scenario = scope_.scenario;
    decision_.replicas = start_.size;
    return {std::move(decision_), std::move(start_)};
  }

 private:
  void say(std::string_view actor, std::string_view action, std::string words) {
    // A whole rollout is long, and skew depends only on where pods come and go.
    if (rule_ == Rule::SpreadSkew && action != "apply" && action != "Scheduled" &&
        action != "SuccessfulDelete") {
      return;
    }
    decision_.trace.steps.push_back({.action = fmt::format("{}.{}", actor, action),
                                     .instance = std::string(actor),
                                     .notes = {std::move(words)}});
  }

  [[nodiscard]] std::string object(std::size_t workload) const {
    const std::string_view kind =
        names_.kinds.empty() ? resource_of(scope_.workload(workload).kind) : names_.kinds[workload];
    return fmt::format("{}/{}", kind, names_.workloads[workload]);
  }

  [[nodiscard]] std::string controller(std::size_t workload) const {
    const Kind kind = scope_.workload(workload).kind;
    if (kind == Kind::Pod) {
      return "kubectl";
    }
    return fmt::format("{}-controller", resource_of(kind == Kind::Deployment ? Kind::ReplicaSet : kind));
  }

  [[nodiscard]] const std::string& node_name(const std::string& identity) const {
    return names_.nodes[scope_.nodes[positions_.at(identity)]];
  }

  void read(const std::string& note) {
    const Words words = words_of(note);
    const std::string& tag = words.front();
    if (tag == "@node") {
      positions_[words[1]] = std::stoul(words[2]);
    } else if (tag == "@placed") {
      start_.nodes.push_back(positions_.at(words[2]));
      ++placed_[std::stoul(words[1])][start_.nodes.back()];
    } else if (tag == "@begin") {
      begin(std::stoi(words[1]));
    } else if (tag == "@was" || tag == "@is") {
      (tag == "@was" ? before_ : after_) =
          PodState{words[1], words[2], words[3] == "true", words[4] == "true"};
    } else if (tag == "@pod") {
      read_pod(words);
    } else if (tag == "@run") {
      say("cronjob-controller", "SuccessfulCreate",
          fmt::format("starts the next run of {}", object(scope_.subject)));
    } else if (tag == "@state") {
      state_ = words;
    } else if (tag == "@cordon" || tag == "@lost" || tag == "@tainted") {
      read_node(words);
    } else if (tag == "scales" && action_ != "begin") {
      read_scaling(words);
    } else if (note.starts_with("is refused by") && note.ends_with("Invalid")) {
      say("api-server", "FailedCreate", "a pod is forbidden: exceeded quota");
    }
  }

  void begin(int size) {
    start_.size = size;
    for (const auto& [app, counts] : placed_) {
      Words nodes;
      int pods = 0;
      for (const auto& [position, count] : counts) {
        const std::string& node = names_.nodes[scope_.nodes[position]];
        nodes.push_back(count == 1 ? node : fmt::format("{} ({})", node, count));
        pods += count;
      }
      decision_.trace.initial_notes.push_back(fmt::format(
          "{0} has {1}/{1} pods ready, on {2}", object(scope_.workloads[app]), pods, fmt::join(nodes, ", ")));
    }
    available_ = scope_.scenario == Scenario::Apply ? 0 : size;
    if (scope_.scenario == Scenario::Rollout) {
      say("kubectl", "apply", fmt::format("changes the pod template of {}", object(scope_.subject)));
    }
    for (const std::size_t index : scope_.scenario == Scenario::Apply ? scope_.workloads : Indices{}) {
      say("kubectl", "apply", fmt::format("{} created", object(index)));
    }
  }

  void read_node(const Words& words) {
    const std::string& node = node_name(words[1]);
    start_.victim = positions_.at(words[1]);
    if (words[0] == "@lost") {
      say("network", "partition", fmt::format("node/{} is cut off, and its pods keep running", node));
    } else if (words[0] == "@tainted") {
      say("node-controller", "NodeNotReady", fmt::format("node/{} is tainted as unreachable", node));
    } else if (words[2] == "true") {
      say("kubectl", "drain", fmt::format("node/{} cordoned", node));
    } else {
      say("kubectl", "uncordon", fmt::format("node/{} drained, and uncordoned", node));
    }
  }

  void read_scaling(const Words& words) {
    const std::string change = fmt::format("from {} to {}", words[words.size() - 3], words.back());
    if (action_.starts_with("Autoscaler")) {
      say("horizontal-pod-autoscaler", "SuccessfulRescale",
          fmt::format("scales {} {}", object(scope_.subject), change));
    } else if (scope_.scenario == Scenario::Rollout) {
      say("deployment-controller", "ScalingReplicaSet",
          fmt::format("scales the {} replica set of {} {}", words[2] == "0" ? "old" : "new",
                      names_.workloads[scope_.subject], change));
    }
  }

  std::string name_for(std::size_t workload, const std::string& revision, const std::string& ordinal) {
    const std::string& name = names_.workloads[workload];
    if (scope_.workload(workload).kind == Kind::Pod) {
      return "pod/" + name;
    }
    if (ordinal != "none") {
      const std::int64_t first = names_.first_ordinals.empty() ? 0 : names_.first_ordinals[workload];
      return fmt::format("pod/{}-{}", name, first + std::stoi(ordinal));
    }
    std::string stem = "pod/" + name;
    if (scope_.scenario == Scenario::Rollout && workload == scope_.subject) {
      stem += revision == "0" ? "-old" : "-new";
    }
    return fmt::format("{}-{}", stem, ++named_[stem]);
  }

  void read_pod(const Words& words) {
    const std::size_t workload = scope_.workloads[std::stoul(words[2])];
    if (!pods_.contains(words[1])) {
      pods_[words[1]] = {name_for(workload, words[3], words[4]), workload};
    }
    Pod& pod = pods_[words[1]];
    if (!after_) {
      tell_removal(pod, before_.value_or(PodState{}));
      pods_.erase(words[1]);
    } else if (!before_) {
      pod.state = *after_;
      say(controller(workload), "SuccessfulCreate",
          fmt::format("creates {}{}", pod.name, after_->is_bound() ? " on " + node_name(after_->node) : ""));
    } else {
      pod.state = *after_;
      tell_change(pod, *before_);
    }
    before_.reset();
    after_.reset();
  }

  void tell_removal(const Pod& pod, const PodState& before) {
    if (before.is_deleting) {
      say("kubelet", "Killing", fmt::format("{} has stopped, and is gone", pod.name));
    } else if (before.phase == "Pending") {
      say(controller(pod.workload), "SuccessfulDelete", fmt::format("deletes {}", pod.name));
    }
  }

  void tell_change(const Pod& pod, const PodState& before) {
    const PodState& now = pod.state;
    if (!now.is_bound()) {
      return;
    }
    const std::string& node = node_name(now.node);
    if (!before.is_bound()) {
      say("scheduler", "Scheduled", fmt::format("assigns {} to {}", pod.name, node));
    } else if (now.is_deleting && !before.is_deleting) {
      tell_deletion(pod, node);
    } else if (now.is_ready && !before.is_ready) {
      say("kubelet", "Started", fmt::format("{} is Running and Ready on {}", pod.name, node));
    } else if (now.phase == "Succeeded" && before.phase != now.phase) {
      say("kubelet", "Completed", fmt::format("{} is Completed", pod.name));
    } else if (now.phase == "Failed" && before.phase == "Pending" && !now.is_deleting) {
      say("kubelet", "Rejected", fmt::format("{} rejects {}, which is Failed", node, pod.name));
      blame_for_rejection(pod, scope_.nodes[positions_.at(now.node)]);
    }
  }

  void tell_deletion(const Pod& pod, const std::string& node) {
    const std::string words = fmt::format("{} on {}, which is Terminating", pod.name, node);
    if (action_.starts_with("Admin")) {
      say("kubectl", "drain", "evicts " + words);
    } else if (action_.starts_with("TaintManager") || action_ == "end_toleration") {
      say("taint-eviction-controller", "TaintManagerEviction", "deletes " + words);
      if (scope_.scenario == Scenario::Apply && pod.workload == scope_.subject) {
        removal_ = Cause{Obstacle::Taint};
      }
    } else {
      say(controller(pod.workload), "SuccessfulDelete", "deletes " + words);
    }
  }

  void blame_for_rejection(const Pod& pod, std::size_t node) {
    if (pod.workload != scope_.subject) {
      return;
    }
    const Workload& workload = scope_.workload(pod.workload);
    removal_ = Cause{workload.fits[node].is_expelled ? Obstacle::Taint : Obstacle::NoNode};
    if (may_go(workload, node) && !workload.port_clashes.empty()) {
      removal_ = Cause{Obstacle::HostPort};
    } else if (may_go(workload, node) && !scope_.resources.empty()) {
      removal_ = Cause{Obstacle::Resource, scope_.resources.front()};
    }
  }

  /// The obstacles of the last state: first those that alone keep a pod from some node.
  void find_causes() {
    std::vector<Cause>& causes = decision_.causes;
    if (const std::optional<Cause> budget = refusing_budget(scope_); budget && rule_ == Rule::DrainBlocked) {
      causes.push_back(*budget);
    }
    if (rule_ == Rule::NeverSettles && healthy_sizes(scope_.workload(scope_.subject)).is_empty()) {
      causes.push_back({Obstacle::Autoscalers});
      return;
    }
    if (removal_) {
      causes.push_back(*removal_);
    }
    Words seen;
    for (const std::string& word : state_) {
      const auto named = std::ranges::find(obstacles_, word, &NamedCause::name);
      if (named != obstacles_.end() && std::ranges::find(seen, word) == seen.end() &&
          is_telling(named->cause)) {
        seen.push_back(word);
        causes.push_back(named->cause);
      }
    }
    // A quota that refuses the very first pod leaves no change to take a note of.
    if (causes.empty() && state_.empty() && !scope_.quotas.empty() && is_telling({Obstacle::Quota})) {
      causes.push_back({Obstacle::Quota, scope_.quotas.front()});
    }
  }

  [[nodiscard]] bool is_telling(Cause cause) const {
    switch (rule_) {
      case Rule::VolumeConflict:
        return cause.obstacle == Obstacle::Claim;
      case Rule::SpreadSkew:
        return cause.obstacle == Obstacle::Spread;
      case Rule::Outage:
      case Rule::SingletonOverlap:
      case Rule::NeverSettles:
        return false;
      default:
        return true;
    }
  }

  void tell_waiting() {
    std::vector<std::string> complaints;
    for (const Cause& cause : decision_.causes) {
      const bool is_of_a_pod = cause.obstacle != Obstacle::Quota && cause.obstacle != Obstacle::Budget &&
                               cause.obstacle != Obstacle::SeveralBudgets;
      const std::string complaint(complaint_about(cause.obstacle));
      if (is_of_a_pod && std::ranges::find(complaints, complaint) == complaints.end()) {
        complaints.push_back(complaint);
      }
    }
    for (const auto& [identity, pod] : pods_) {
      if (pod.workload != scope_.subject || pod.state.phase != "Pending" || removal_) {
        continue;
      }
      if (pod.state.is_bound()) {
        say("attachdetach-controller", "FailedAttachVolume",
            fmt::format("{} stays in ContainerCreating: {}", pod.name, complaint_about(Obstacle::Claim)));
      } else {
        say("scheduler", "FailedScheduling",
            fmt::format("{} stays Pending: {}", pod.name,
                        join(complaints, "; ", complaint_about(Obstacle::NoNode))));
      }
    }
  }

  void conclude() {
    find_causes();
    available_ = state_.empty() ? available_ : std::stoi(state_[1]);
    if (rule_ != Rule::Outage && rule_ != Rule::SingletonOverlap && rule_ != Rule::NeverSettles) {
      tell_waiting();
    }
    if (rule_ == Rule::DrainBlocked) {
      const bool has_several = decision_.causes.at(0).obstacle == Obstacle::SeveralBudgets;
      say("api-server", "refuse",
          has_several ? "cannot evict a pod that has more than one PodDisruptionBudget"
                      : "cannot evict pod as it would violate the pod's disruption budget");
    }
    decision_.trace.failure.summary = summary();
  }

  [[nodiscard]] std::string summary() const {
    const std::string subject = object(scope_.subject);
    const std::string ready = fmt::format("{}/{} pods ready", available_, start_.size);
    switch (rule_) {
      case Rule::NeverReady:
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
        return fmt::format("the rollout of {} ends with its pods spread beyond maxSkew{}", subject,
                           placement());
      case Rule::NeverSettles:
        return fmt::format("{} goes on like this for ever", subject);
    }
    return "";
  }

  [[nodiscard]] std::string placement() const {
    std::map<std::string, int> counts;
    for (const auto& [identity, pod] : pods_) {
      if (pod.workload == scope_.subject && pod.state.is_bound() && !pod.state.is_deleting) {
        ++counts[node_name(pod.state.node)];
      }
    }
    std::string text;
    for (const auto& [node, count] : counts) {
      text += fmt::format("{} {} on {}", text.empty() ? ":" : ",", count, node);
    }
    return text;
  }

  const Scope& scope_;
  const Names& names_;
  Rule rule_;
  const std::vector<NamedCause>& obstacles_;

  Decision decision_;
  Start start_;
  std::string action_;
  /// By the model's identities.
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, Pod> pods_;
  /// For each app, how many pods start on each node.
  std::map<std::size_t, std::map<std::size_t, int>> placed_;
  std::map<std::string, int> named_;
  std::optional<PodState> before_;
  std::optional<PodState> after_;
  /// Why a pod of the subject was last rejected or expelled.
  std::optional<Cause> removal_;
  Words state_;
  int available_ = 0;
};

}  // namespace

Retelling retell(const counterexamples::Trace& trace, const Scope& scope, const Names& names, Rule rule,
                 const std::vector<NamedCause>& obstacles) {
  return Reteller(scope, names, rule, obstacles).run(trace);
}

}  // namespace trawl::cluster::scenarios
