// The nodes on which workloads are checked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/manifests/group.h"
#include "cluster/placement/fit.h"

namespace trawl::cluster {

struct Cluster {
  std::vector<Node> nodes;
  bool is_default = false;

  /// "3 nodes in 3 zones".
  [[nodiscard]] std::string description() const;
  [[nodiscard]] bool has_label(const std::string& key) const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
};

Cluster default_cluster(int workers);

/// Why the cluster does not tell where the member's pods can run, if it does not.
std::optional<NotChecked> unknown_placement(const Member& member, const Cluster& cluster);

}  // namespace trawl::cluster
