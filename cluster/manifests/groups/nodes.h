// The nodes on which workloads are checked.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/placement/fit.h"

namespace trawl::cluster {

/// Tells the pools of a made-up cluster apart. Its value is the pool's index, or `named_pool`.
inline constexpr const char* pool_label = "trawl/pool";
inline constexpr const char* named_pool = "named";

/// How nodes differ from the default ones: for each label, the values that are dealt out among them, or none
/// if they lack it.
using NodeShape = std::map<std::string, std::vector<std::string>>;

struct Pool {
  /// Dealt out among its nodes.
  std::vector<NodeShape> shapes = {{}};
  std::vector<Taint> taints;
};

/// Which nodes share a value of a topology label.
enum class Grain : std::uint8_t { Zone, Node, Cluster };

/// What a cluster is made up from, when the input has no Nodes.
struct Layout {
  std::vector<Pool> pools;
  /// The nodes that the input names.
  std::map<std::string, NodeShape> named;
  std::map<std::string, Grain> topologies;
};

struct Cluster {
  std::vector<Node> nodes;
  /// Whether it is made up. Only then are the layout and the size of its pools set.
  bool is_default = false;
  Layout layout;
  int pool_size = 0;

  [[nodiscard]] Cluster resized(int size) const;
  /// "3 nodes in 3 zones".
  [[nodiscard]] std::string description() const;
  [[nodiscard]] bool has_label(const std::string& key) const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
};

Cluster cluster_of(Layout layout, int pool_size);
Cluster default_cluster(int workers);
/// Those of a default node, but for its name and zone.
const Labels& platform_labels();

/// Why the input's Nodes do not tell where the member's pods can run, if they do not.
std::optional<NotChecked> unknown_placement(const Member& member, const Cluster& cluster);

}  // namespace trawl::cluster
