// The part of the input that a finding's scenario needs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster::reproduce {

/// Where a claim's volume comes from.
struct Storage {
  /// As in the input; empty if the claim has none.
  std::string class_name;
  bool waits_for_consumer = true;
  /// Whether the input has volumes for it that are tied to nodes. Otherwise the test cluster makes one.
  bool is_static = false;
};

/// It points into the Objects that it was made from.
struct Stage {
  const Finding& finding;
  const Objects& input;
  Cluster cluster;
  /// The finding's own comes first. Each has the replicas with which the scenario starts.
  std::vector<Workload> workloads;
  /// Those of the workloads, in the same order.
  std::vector<std::string> namespaces;
  std::vector<const Quota*> quotas;
  std::vector<const DisruptionBudget*> budgets;
  std::vector<const Autoscaler*> autoscalers;
  /// Those that are objects of their own.
  std::vector<const Claim*> claims;
  std::vector<const Volume*> volumes;

  /// With the templates of claims.
  [[nodiscard]] std::vector<const Claim*> all_claims() const;
  [[nodiscard]] Storage storage_of(const Claim& claim) const;
  /// The labels of nodes on which placement depends.
  [[nodiscard]] std::set<std::string> node_label_keys() const;
};

Stage stage_for(const Finding& finding, const Objects& objects, const ManifestOptions& options);

}  // namespace trawl::cluster::reproduce
