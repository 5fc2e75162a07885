// Which pod may go on which node, with every name and selector resolved. Numbers that refer to templates,
// nodes and topologies are indices.
#pragma once

#include "cluster/placement/fit.h"
#include "cluster/placement/pod_index.h"

namespace trawl::cluster::placement {

/// A topology key.
struct Topology {
  /// For each node, a number for its value of the key, or nothing if it lacks the label.
  std::vector<std::optional<int>> domains;
  bool operator==(const Topology&) const = default;
};

/// Something that nodes have a limited amount of: cpu, memory, pods. Leave out what is ample.
struct Resource {
  /// For each node.
  std::vector<std::int64_t> allocatable;
  /// For each template, what one pod takes, in the same unit.
  std::vector<std::int64_t> requests;
  bool operator==(const Resource&) const = default;
};

/// A required term of pod affinity or anti-affinity, or the selector of a spread constraint.
struct PlacementTerm {
  std::size_t topology = 0;
  /// The templates whose pods it selects, ascending.
  std::vector<std::size_t> workloads;
  Revisions revisions = Revisions::All;
  bool operator==(const PlacementTerm&) const = default;
};

/// A DoNotSchedule constraint.
struct Spread {
  PlacementTerm term;
  int max_skew = 1;
  int min_domains = 1;
  /// nodeAffinityPolicy and nodeTaintsPolicy.
  bool honors_affinity = true;
  bool honors_taints = false;
  bool operator==(const Spread&) const = default;
};

/// What the pods of one template ask of a node.
struct NodeDemands {
  /// For each node.
  std::vector<Fit> fits;
  /// The templates with which it shares a host port, ascending: itself too, if it has one.
  std::vector<std::size_t> port_clashes;
  /// The scheduler counts a pod towards affinity only if it matches every term, so all select the same.
  std::vector<PlacementTerm> affinity;
  std::vector<PlacementTerm> anti_affinity;
  std::vector<Spread> spread;
  bool operator==(const NodeDemands&) const = default;
};

struct Tables {
  std::vector<NodeDemands> templates;
  std::vector<Topology> topologies;
  std::vector<Resource> resources;
};

/// Makes the rows of the tables. Both arguments must outlive it.
class Tabulator {
 public:
  Tabulator(const PodIndex& pods, const std::vector<Node>& nodes) : pods_(pods), nodes_(nodes) {}

  NodeDemands constraints(std::size_t owner);
  /// In the largest unit that divides every request, so that problems which differ only in scale are equal.
  [[nodiscard]] Resource resource(const std::string& name) const;
  /// The index of the key's topology, which is added if it is new.
  std::size_t topology(const std::string& key);
  [[nodiscard]] const std::vector<Topology>& topologies() const { return topologies_; }

 private:
  PlacementTerm term_row(std::size_t owner, const PodAffinityTerm& term);

  const PodIndex& pods_;
  const std::vector<Node>& nodes_;
  std::vector<Topology> topologies_;
  std::map<std::string, std::size_t> topology_of_key_;
};

/// Whether no two nodes share a domain.
bool is_per_node(const Topology& topology);
/// Whether the node is in one of the domains of `spread`, which is one of a pod's constraints, `all`.
bool counts_for(const Spread& spread, const std::vector<Spread>& all, const Fit& fit,
                const std::vector<Topology>& topologies, std::size_t node);
/// Divides the amounts by their greatest common factor, and returns that.
std::int64_t divide_by_common_factor(std::vector<std::int64_t>& amounts);

}  // namespace trawl::cluster::placement
