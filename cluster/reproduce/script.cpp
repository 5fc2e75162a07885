// A script is its usage, the finding as shell variables, the objects to create, and then the functions of
// shell/, which are the same in every script. The input's text appears only in quotes, JSON and comments.
#include "cluster/reproduce/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/manifests/resolve/admission.h"
#include "cluster/reproduce/shell.h"
#include "cluster/reproduce/stand_ins.h"
#include "cluster/scenarios/question/question.h"
#include "support/source.h"

namespace trawl::cluster::reproduce {
namespace {

using Words = std::vector<std::string>;

constexpr const char* usage = R"(#!/usr/bin/env bash
# Tries this finding of `trawl manifests` on a test cluster:
#   {title}
#   {message}
#
# It needs {shape}.
# It creates idle stand-ins for the workloads in a namespace of its own, {action}
# It removes all that it made, even after Ctrl-C, and never evicts a pod that is not its own.
#
# usage: bash SCRIPT --context NAME [OPTION...]
#   --context NAME        the kubectl context of the cluster; there is no default
#   --selector LABELS     use only the nodes that have these labels
#   --storage-class NAME  the class of any claims (the cluster's default)
#   --image IMAGE         what the stand-ins run (Kubernetes' pause image)
#   --attempts N          how often to try (3)
#   --quiet SECONDS       how long a standstill must last to count as for ever (30)
#   --timeout SECONDS     the longest wait for any one thing (600)
#   --await-node-loss     if the trace loses a node, wait for you to cut it off, rather than evict
#
# exit status:
#   0  the failure did not appear      3  inconclusive, or it cannot be tried safely
#   1  the failure appeared            4  the cleanup failed; it says what is left
#   2  bad usage, or the cluster has the wrong shape; nothing was changed

set -o pipefail

# The finding.

)";

constexpr std::array scenario_actions{"and watches them start.",
                                      "and changes their pod template.",
                                      "cordons their nodes in turn, and evicts them from each.",
                                      "and evicts one of them; or waits for the loss of its node.",
                                      "and evicts one of them.",
                                      "and sees how many of them share a zone.",
                                      "",
                                      "and applies the new release over them."};

const char* action_of(const Finding& finding) {
  if (finding.rule == "scale-reset") {
    return "scales them up as an autoscaler would, and applies them.";
  }
  const bool counts_survivors =
      finding.rule == "below-minimum" && finding.scenario == scenarios::Scenario::NodeLoss;
  return counts_survivors ? "and sees how many of them share a node."
                          : scenario_actions.at(static_cast<std::size_t>(finding.scenario));
}

std::string joined(const Words& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string array(const char* name, Words words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("{}=({})\n", name, joined(words, " "));
}

/// How many ready pods make the workload healthy.
std::int64_t size_of(const Workload& workload, const Stage& stage) {
  if (workload.kind == WorkloadKind::Job || workload.kind == WorkloadKind::CronJob) {
    // A stand-in never finishes, so it may never make room for the others.
    return stage.finding.scenario == scenarios::Scenario::Apply || !stage.steps.empty() ? 1
                                                                                        : workload.replicas;
  }
  if (workload.kind != WorkloadKind::DaemonSet) {
    return workload.replicas;
  }
  return std::ranges::count_if(stage.cluster.nodes, [&](const Node& node) {
    const scenarios::Fit fit = fit_of(workload, node);
    return fit.is_selected && fit.is_tolerated;
  });
}

/// "1|0 2|0 1 -": the greatest skew, the workloads that count, and each node's domain.
std::string spread_text(const SpreadConstraint& spread, const Stage& stage) {
  const Workload& subject = stage.workloads.front();
  std::vector<std::size_t> counted;
  for (std::size_t index = 0; index < stage.workloads.size(); ++index) {
    const Workload& other = stage.workloads[index];
    if (other.meta.name_space == subject.meta.name_space && spread.selector &&
        spread.selector->matches(other.pod.labels)) {
      counted.push_back(index);
    }
  }
  std::map<std::string, std::size_t> numbers;
  Words domains;
  for (const Node& node : stage.cluster.nodes) {
    const scenarios::Fit fit = fit_of(subject, node);
    const auto label = node.meta.labels.find(spread.topology_key);
    const bool counts = label != node.meta.labels.end() && (fit.is_selected || !spread.honor_node_affinity) &&
                        (fit.is_tolerated || !spread.honor_taints);
    domains.push_back(counts ? std::to_string(numbers.emplace(label->second, numbers.size()).first->second)
                             : "-");
  }
  return fmt::format("{}|{}|{}", spread.max_skew, fmt::join(counted, " "), joined(domains, " "));
}

std::string workload_variables(const Stage& stage) {
  const Workload& subject = stage.workloads.front();
  Words names;
  Words sizes;
  Words first_sizes;
  Words kept;
  for (std::size_t index = 0; index < stage.workloads.size(); ++index) {
    const Workload& workload = stage.workloads[index];
    names.push_back(stand_in_name(workload));
    sizes.push_back(std::to_string(size_of(workload, stage)));
    first_sizes.push_back(std::to_string(stage.first[index] ? size_of(*stage.first[index], stage) : 0));
    kept.push_back(stage.steps.empty() || stage.rolls(index) ? std::to_string(workload.partition)
                                                             : sizes.back());
  }
  const PodCount& minimum = subject.meta.directives.min_available;
  const int pods = std::min(stage.finding.replicas, stage.finding.old_replicas);
  const int least_ready =
      stage.finding.rule == "outage" ? 1 : scenarios::Quorum{minimum.pods, minimum.is_majority}.of(pods);
  Words spreads;
  for (const SpreadConstraint& spread : subject.pod.spread) {
    spreads.push_back(spread_text(spread, stage));
  }
  std::int64_t most_replicas = size_of(subject, stage);
  for (const Autoscaler* autoscaler : stage.autoscalers) {
    most_replicas = std::max<std::int64_t>(most_replicas, autoscaler->max_replicas);
  }
  return array("workload_names", names) + array("sizes", sizes) + array("first_sizes", first_sizes) +
         array("old_pods_kept", kept) + array("spreads", spreads) +
         fmt::format("most_replicas={}\nleast_ready={}\nhas_autoscalers={}\nhas_quotas={}\n", most_replicas,
                     least_ready, !stage.autoscalers.empty(), stage.has_quotas());
}

/// For each step, its verb and the workloads that it waits for; and a function that prints its object.
std::string change_variables(const Stage& stage, const StandIns& stand_ins) {
  Words steps;
  std::string functions;
  for (const ChangeStep& step : stage.steps) {
    functions +=
        function_printing(fmt::format("step_{}", steps.size()).c_str(), stand_ins.steps[steps.size()]);
    steps.push_back(fmt::format("{} {}", step.is_removal ? "delete" : "apply", fmt::join(step.awaited, " ")));
  }
  return array("steps", steps) + functions;
}

/// The cluster that the script needs, as variables and in words.
class NeededCluster {
 public:
  explicit NeededCluster(const Stage& stage) : stage_(stage), keys_(stage.node_label_keys()) {
    for (const Claim* claim : stage.all_claims()) {
      if (const Storage storage = stage.storage_of(*claim);
          !storage.is_static && binding_mode_ != "Immediate") {
        binding_mode_ = storage.waits_for_consumer ? "WaitForFirstConsumer" : "Immediate";
      }
    }
    if (stage.cluster.is_default) {
      // The names of the default nodes and zones are made up.
      keys_.erase(hostname_label);
      if (keys_.erase(zone_label) != 0) {
        std::set<std::string> zones;
        for (const Node& node : stage.cluster.nodes) {
          zones.insert(node.meta.labels.at(zone_label));
        }
        zone_count_ = zones.size();
      }
    }
  }

  [[nodiscard]] std::string words() const {
    const std::vector<Node>& nodes = stage_.cluster.nodes;
    const std::string storage =
        binding_mode_.empty()
            ? ""
            : fmt::format("; and a storage class with volumeBindingMode {} that deletes its volumes",
                          binding_mode_);
    if (!stage_.cluster.is_default) {
      return fmt::format("the Nodes of the input ({}), with their labels, taints and room{}",
                         joined(for_each_node([](const Node& node) { return node.meta.name; }), ", "),
                         storage);
    }
    const std::string labels = labels_of(nodes.front());
    return fmt::format("{} ready, untainted and uncordoned node{}{}{}{}", nodes.size(),
                       nodes.size() == 1 ? "" : "s",
                       zone_count_ > 1 ? fmt::format(", spread evenly over {} zones", zone_count_) : "",
                       labels.empty() ? "" : ", with " + labels, storage);
  }

  [[nodiscard]] std::string variables() const {
    const auto named = [this](const auto& describe) {
      return stage_.cluster.is_default ? Words() : for_each_node(describe);
    };
    const Words labels = stage_.cluster.is_default
                             ? Words{labels_of(stage_.cluster.nodes.front())}
                             : named([this](const Node& node) { return labels_of(node); });
    return fmt::format("shape={}\nnode_count={}\nzone_count={}\n", shell_word(printable(words())),
                       stage_.cluster.nodes.size(), zone_count_) +
           array("node_labels", labels) +
           array("node_names", named([](const Node& node) { return node.meta.name; })) +
           array("node_cordons",
                 named([](const Node& node) { return fmt::format("{}", node.unschedulable); })) +
           array("node_taints", named(taints_of)) +
           array("node_room", named([this](const Node& node) { return room_of(node); })) +
           fmt::format("binding_mode={}\ncluster_kinds='namespaces,priorityclasses{}'\n",
                       shell_word(binding_mode_),
                       stage_.volumes.empty() ? "" : ",storageclasses,persistentvolumes");
  }

 private:
  template <typename Describe>
  [[nodiscard]] Words for_each_node(const Describe& describe) const {
    Words words;
    std::ranges::transform(stage_.cluster.nodes, std::back_inserter(words), describe);
    return words;
  }

  /// A selector for the labels that matter, and for the absence of those that it lacks.
  [[nodiscard]] std::string labels_of(const Node& node) const {
    Words terms;
    for (const std::string& key : keys_) {
      const auto label = node.meta.labels.find(key);
      terms.push_back(label == node.meta.labels.end() ? "!" + key : key + "=" + label->second);
    }
    return joined(terms, ",");
  }

  static std::string taints_of(const Node& node) {
    constexpr std::array effects{"NoSchedule", "PreferNoSchedule", "NoExecute"};
    Words taints;
    for (const Taint& taint : node.taints) {
      taints.push_back(fmt::format("{}={}:{}", taint.key, taint.value,
                                   effects.at(static_cast<std::size_t>(taint.effect))));
    }
    return joined(taints, " ");
  }

  /// Its cpu, memory and pods in thousandths, or "-" for what does not matter.
  [[nodiscard]] std::string room_of(const Node& node) const {
    Words amounts;
    for (const std::string resource : {"cpu", "memory", "pods"}) {
      const auto asks = [&](const Workload& workload) { return workload.pod.requests.contains(resource); };
      const bool matters = resource == "pods" || std::ranges::any_of(stage_.workloads, asks);
      const auto amount = node.allocatable.find(resource);
      amounts.push_back(matters && amount != node.allocatable.end() ? std::to_string(amount->second) : "-");
    }
    return joined(amounts, " ");
  }

  const Stage& stage_;
  std::set<std::string> keys_;
  std::size_t zone_count_ = 0;
  std::string binding_mode_;
};

}  // namespace

std::string script_for(const Finding& finding, const Objects& objects, const ManifestOptions& options) {
  const bool is_change = finding.scenario == scenarios::Scenario::Change;
  const Objects old = is_change ? with_admitted_pods(*options.old) : Objects();
  const Stage stage = stage_for(finding, objects, old, options);
  const NeededCluster shape(stage);
  const StandIns stand_ins = stand_ins_for(stage);
  const std::string title = script_title(finding);
  return fmt::format(usage, fmt::arg("title", title), fmt::arg("message", printable(finding.message)),
                     fmt::arg("shape", printable(shape.words())), fmt::arg("action", action_of(finding))) +
         fmt::format("title={}\nrule={}\nscenario={}\n", shell_word(title), shell_word(finding.rule),
                     shell_word(scenarios::label_of(finding.scenario))) +
         workload_variables(stage) + shape.variables() + change_variables(stage, stand_ins) +
         function_printing("surroundings", stand_ins.surroundings) +
         function_printing("workloads", stand_ins.workloads) + std::string(shell_functions);
}

}  // namespace trawl::cluster::reproduce
