#include "cluster/manifests/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace trawl::cluster {
namespace {

constexpr int default_zones = 3;
constexpr const char* give_nodes = "; add the cluster's Nodes to the input";

/// The labels that every kubelet sets, but for the hostname.
const Labels& platform_labels() {
  static const Labels labels = {{"kubernetes.io/os", "linux"},
                                {"kubernetes.io/arch", "amd64"},
                                {"beta.kubernetes.io/os", "linux"},
                                {"beta.kubernetes.io/arch", "amd64"}};
  return labels;
}

/// Whether only the real cluster could say which nodes meet the requirement.
bool is_unknown(const Requirement& requirement, const Cluster& cluster) {
  const std::string& key = requirement.key;
  const auto is_met = [&](const Node& node) { return requirement.matches(node.meta.labels); };
  if (!cluster.is_default) {
    // A real node has these labels, so Nodes without them were trimmed.
    const bool is_usual = key == hostname_label || platform_labels().contains(key);
    return is_usual && !cluster.has_label(key) && std::ranges::none_of(cluster.nodes, is_met);
  }
  // The names of the default nodes and zones are made up.
  const bool is_name = key == hostname_label || key == zone_label || key == "metadata.name";
  if (is_name && requirement.op == Requirement::Operator::In) {
    return true;
  }
  return std::ranges::none_of(cluster.nodes, is_met);
}

const Requirement* first_unknown(const Selector& selector, const Cluster& cluster) {
  const auto found = std::ranges::find_if(selector.requirements, [&](const Requirement& requirement) {
    return is_unknown(requirement, cluster);
  });
  return found == selector.requirements.end() ? nullptr : &*found;
}

/// Terms are alternatives, so one that every node meets makes the others irrelevant.
const Requirement* first_unknown(const std::vector<NodeTerm>& terms, const Cluster& cluster) {
  const Requirement* first = nullptr;
  for (const NodeTerm& term : terms) {
    const Requirement* unknown = first_unknown(term.labels, cluster);
    if (unknown == nullptr) {
      unknown = first_unknown(term.fields, cluster);
    }
    const auto is_met = [&](const Node& node) { return term.matches(node.meta.name, node.meta.labels); };
    if (unknown == nullptr && std::ranges::all_of(cluster.nodes, is_met)) {
      return nullptr;
    }
    if (first == nullptr) {
      first = unknown;
    }
  }
  return first;
}

std::string text_of(const Requirement& requirement) {
  if (requirement.op != Requirement::Operator::In) {
    return requirement.key;
  }
  return fmt::format("{}={}", requirement.key, fmt::join(requirement.values, ","));
}

std::string lacking(const Cluster& cluster) {
  return cluster.is_default ? std::string("the default cluster does not have") + give_nodes
                            : "no Node in the input has";
}

std::optional<NotChecked> unknown_selection(const Member& member, const Cluster& cluster) {
  const PodSpec& pod = member.workload.pod;
  const Requirement* unknown = first_unknown(pod.node_selector, cluster);
  if (unknown == nullptr && pod.node_affinity) {
    unknown = first_unknown(*pod.node_affinity, cluster);
  }
  if (unknown != nullptr) {
    const std::string reason =
        fmt::format("it selects nodes by {}, which {}", text_of(*unknown), lacking(cluster));
    return not_checked(member.workload.meta, reason, unknown->place);
  }
  for (const Mount& mount : member.mounts) {
    unknown = mount.reach ? first_unknown(*mount.reach, cluster) : nullptr;
    if (unknown == nullptr) {
      continue;
    }
    const std::string reason = fmt::format("the volume of claim {} is tied to {}, which {}", mount.claim,
                                           text_of(*unknown), lacking(cluster));
    return not_checked(member.workload.meta, reason, mount.reach_place);
  }
  return std::nullopt;
}

std::optional<NotChecked> unknown_topology(const Workload& workload, const Cluster& cluster) {
  std::vector<std::pair<std::string, Place>> keys;
  for (const auto& term : workload.pod.affinity) {
    keys.emplace_back(term.topology_key, term.place);
  }
  for (const auto& term : workload.pod.anti_affinity) {
    keys.emplace_back(term.topology_key, term.place);
  }
  for (const auto& spread : workload.pod.spread) {
    keys.emplace_back(spread.topology_key, spread.place);
  }
  for (const auto& [key, place] : keys) {
    if (cluster.has_label(key) || (!cluster.is_default && key != hostname_label)) {
      continue;
    }
    const std::string reason = fmt::format("its topologyKey is {}, a label that {}", key, lacking(cluster));
    return not_checked(workload.meta, reason, place);
  }
  return std::nullopt;
}

}  // namespace

std::string Cluster::description() const {
  std::set<std::string> zones;
  for (const Node& node : nodes) {
    const auto zone = node.meta.labels.find(zone_label);
    if (zone != node.meta.labels.end()) {
      zones.insert(zone->second);
    }
  }
  std::string text = fmt::format("{} node{}", nodes.size(), nodes.size() == 1 ? "" : "s");
  if (zones.size() > 1) {
    text += fmt::format(" in {} zones", zones.size());
  }
  return is_default ? text : text + " from the input";
}

bool Cluster::has_label(const std::string& key) const {
  return std::ranges::any_of(nodes, [&](const Node& node) { return node.meta.labels.contains(key); });
}

std::optional<std::size_t> Cluster::find(const std::string& name) const {
  const auto found = std::ranges::find_if(nodes, [&](const Node& node) { return node.meta.name == name; });
  if (found == nodes.end()) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(found - nodes.begin());
}

Cluster default_cluster(int workers) {
  Cluster cluster;
  cluster.is_default = true;
  for (int index = 0; index < workers; ++index) {
    Node& node = cluster.nodes.emplace_back();
    node.meta.kind = "Node";
    node.meta.name = fmt::format("node-{}", index + 1);
    node.meta.labels = platform_labels();
    node.meta.labels[hostname_label] = node.meta.name;
    node.meta.labels[zone_label] = fmt::format("zone-{}", index % default_zones + 1);
  }
  return cluster;
}

std::optional<NotChecked> unknown_placement(const Member& member, const Cluster& cluster) {
  const Workload& workload = member.workload;
  const std::string& node = workload.pod.node_name;
  if (!node.empty() && (cluster.is_default || !cluster.find(node))) {
    const std::string reason = fmt::format("its nodeName is {}, a name that {}", node, lacking(cluster));
    return not_checked(workload.meta, reason, workload.pod.node_name_place);
  }
  if (auto unknown = unknown_selection(member, cluster)) {
    return unknown;
  }
  return unknown_topology(workload, cluster);
}

}  // namespace trawl::cluster
