// The nodes on which workloads are checked, and what each node is to a pod.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/manifests/group.h"

namespace trawl::cluster {

inline constexpr const char* hostname_label = "kubernetes.io/hostname";
inline constexpr const char* zone_label = "topology.kubernetes.io/zone";

struct Cluster {
  std::vector<Node> nodes;
  bool is_default = false;

  /// "3 nodes in 3 zones".
  [[nodiscard]] std::string description() const;
  [[nodiscard]] bool has_label(const std::string& key) const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
};

Cluster default_cluster(int workers);

bool any_matches(const std::vector<NodeTerm>& terms, const Node& node);
scenarios::Fit fit_of(const Workload& workload, const Node& node);
/// Whether it does so with no time limit.
bool tolerates(const PodSpec& pod, const Taint& taint);
Taint cordon_taint();
Taint unreachable_taint();

/// Nothing if the node has plenty, or does not say.
std::optional<std::int64_t> allocatable(const Node& node, const std::string& resource);
std::int64_t request_of(const PodSpec& pod, const std::string& resource);

/// Why the cluster does not tell where the member's pods can run, if it does not.
std::optional<NotChecked> unknown_placement(const Member& member, const Cluster& cluster);

}  // namespace trawl::cluster
