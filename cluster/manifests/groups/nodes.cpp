#include "cluster/manifests/groups/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace trawl::cluster {
namespace {

constexpr std::size_t default_zones = 3;

/// `turn` says which of the shape's values it gets.
Node node_of(const std::string& name, const NodeShape& shape, std::size_t turn, std::size_t index) {
  Node node;
  node.meta.kind = "Node";
  node.meta.name = name;
  Labels& labels = node.meta.labels = platform_labels();
  labels[hostname_label] = name;
  labels[zone_label] = fmt::format("zone-{}", index % default_zones + 1);
  for (const auto& [key, values] : shape) {
    if (values.empty()) {
      labels.erase(key);
    } else {
      labels[key] = values[turn % values.size()];
    }
  }
  return node;
}

void add_topologies(const Layout& layout, Node& node) {
  Labels& labels = node.meta.labels;
  for (const auto& [key, grain] : layout.topologies) {
    const auto like = labels.find(grain == Grain::Zone ? zone_label : hostname_label);
    labels.emplace(key, grain == Grain::Cluster || like == labels.end() ? "all" : like->second);
  }
}

/// "pool=edge", "zone=a,b or disk=ssd"; empty for the default nodes.
std::string pool_text(const Pool& pool) {
  std::vector<std::string> shapes;
  for (const NodeShape& shape : pool.shapes) {
    std::vector<std::string> labels;
    for (const auto& [key, values] : shape) {
      labels.push_back(values.empty() ? "no " + key : fmt::format("{}={}", key, fmt::join(values, ",")));
    }
    shapes.push_back(fmt::format("{}", fmt::join(labels, " and ")));
  }
  const std::string text = fmt::format("{}", fmt::join(shapes, " or "));
  return text.empty() && !pool.taints.empty() ? "the taint " + pool.taints.front().key : text;
}

/// A real node has these labels, so Nodes without them were trimmed.
bool was_trimmed(const Requirement& requirement, const Cluster& cluster) {
  const auto is_met = [&](const Node& node) { return requirement.matches(node.meta.labels); };
  return platform_labels().contains(requirement.key) && !cluster.has_label(requirement.key) &&
         std::ranges::none_of(cluster.nodes, is_met);
}

/// Terms are alternatives, so one that every node meets makes the others irrelevant.
const Requirement* first_trimmed(const std::vector<NodeTerm>& terms, const Cluster& cluster) {
  const Requirement* first = nullptr;
  for (const NodeTerm& term : terms) {
    const auto is_met = [&](const Node& node) { return term.matches(node.meta.name, node.meta.labels); };
    if (std::ranges::all_of(cluster.nodes, is_met)) {
      return nullptr;
    }
    for (const Requirement& requirement : term.labels.requirements) {
      if (first == nullptr && was_trimmed(requirement, cluster)) {
        first = &requirement;
      }
    }
  }
  return first;
}

}  // namespace

const Labels& platform_labels() {
  static const Labels labels = {{"kubernetes.io/os", "linux"},
                                {"kubernetes.io/arch", "amd64"},
                                {"beta.kubernetes.io/os", "linux"},
                                {"beta.kubernetes.io/arch", "amd64"}};
  return labels;
}

Cluster Cluster::resized(int size) const {
  return cluster_of(layout, size);
}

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
  if (!is_default) {
    return text + " from the input";
  }
  std::vector<std::string> parts;
  for (const Pool& pool : layout.pools) {
    if (const std::string labels = pool_text(pool); !labels.empty()) {
      parts.push_back(fmt::format("{} with {}", pool_size, labels));
    }
  }
  if (constexpr std::size_t most_listed = 3; parts.size() > most_listed + 1) {
    parts[most_listed] = fmt::format("{} more pools", parts.size() - most_listed);
    parts.resize(most_listed + 1);
  }
  if (!layout.named.empty()) {
    parts.push_back(fmt::format("{} that the input names", layout.named.size()));
  }
  return parts.empty() ? text : fmt::format("{} ({})", text, fmt::join(parts, "; "));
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

Cluster cluster_of(Layout layout, int pool_size) {
  std::vector<Node> nodes;
  int number = 0;
  const auto next_name = [&] {
    std::string name;
    while (name.empty() || layout.named.contains(name)) {
      name = fmt::format("node-{}", ++number);
    }
    return name;
  };
  for (std::size_t position = 0; position < layout.pools.size(); ++position) {
    const Pool& pool = layout.pools[position];
    for (std::size_t index = 0; index < static_cast<std::size_t>(pool_size); ++index) {
      const std::size_t turn = index / pool.shapes.size();
      Node& node =
          nodes.emplace_back(node_of(next_name(), pool.shapes[index % pool.shapes.size()], turn, index));
      node.meta.labels[pool_label] = std::to_string(position);
      node.taints = pool.taints;
    }
  }
  std::size_t index = 0;
  for (const auto& [name, shape] : layout.named) {
    nodes.emplace_back(node_of(name, shape, index, index)).meta.labels[pool_label] = named_pool;
    ++index;
  }
  for (Node& node : nodes) {
    add_topologies(layout, node);
  }
  return {std::move(nodes), true, std::move(layout), pool_size};
}

Cluster default_cluster(int workers) {
  return cluster_of({.pools = {Pool()}}, workers);
}

std::optional<NotChecked> unknown_placement(const Member& member, const Cluster& cluster) {
  const Workload& workload = member.workload;
  const PodSpec& pod = workload.pod;
  if (!pod.node_name.empty() && !cluster.find(pod.node_name)) {
    return not_checked(
        workload.meta,
        fmt::format("its nodeName is {}, and the input has no such Node; add it", pod.node_name),
        pod.node_name_place);
  }
  if (cluster.is_default) {
    return std::nullopt;
  }
  std::vector<std::vector<NodeTerm>> demands = {{NodeTerm{pod.node_selector}},
                                                pod.node_affinity.value_or(std::vector<NodeTerm>())};
  for (const Mount& mount : member.mounts) {
    demands.push_back(mount.reach.value_or(std::vector<NodeTerm>()));
  }
  for (const std::vector<NodeTerm>& terms : demands) {
    if (const Requirement* trimmed = first_trimmed(terms, cluster)) {
      return not_checked(
          workload.meta,
          fmt::format("it needs nodes with the label {}, which no Node in the input has; give them whole, as "
                      "'kubectl get nodes -o yaml' does",
                      trimmed->key),
          trimmed->place);
    }
  }
  return std::nullopt;
}

}  // namespace trawl::cluster
