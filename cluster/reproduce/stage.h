// The part of the input that a finding's scenario needs.
#pragma once

#include <optional>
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

/// One object of a change: a quota, or else one of the stage's workloads.
struct ChangeStep {
  const Quota* quota = nullptr;
  std::size_t workload = 0;
  bool is_removal = false;
  /// The workloads of earlier stages, which must be up to date first.
  std::vector<std::size_t> awaited{};
};

/// It points into the Objects that it was made from.
struct Stage {
  const Finding& finding;
  const Objects& input;
  Cluster cluster;
  /// The finding's own comes first. Each has the replicas with which the scenario ends.
  std::vector<Workload> workloads;
  /// Each as the scenario starts with it, which only a change alters. Nothing for one that it adds.
  std::vector<std::optional<Workload>> first;
  std::vector<ChangeStep> steps;
  /// Those of the workloads, in the same order.
  std::vector<std::string> namespaces;
  /// Those at the start.
  std::vector<const Quota*> quotas;
  std::vector<const DisruptionBudget*> budgets;
  std::vector<const Autoscaler*> autoscalers;
  /// Those that are objects of their own.
  std::vector<const Claim*> claims;
  std::vector<const Volume*> volumes;

  [[nodiscard]] bool has_quotas() const;
  /// Whether it is about the pods that the loss of a node or a zone leaves.
  [[nodiscard]] bool counts_survivors() const;
  /// Whether the change gives the workload another pod template.
  [[nodiscard]] bool rolls(std::size_t workload) const;
  /// With the templates of claims.
  [[nodiscard]] std::vector<const Claim*> all_claims() const;
  [[nodiscard]] Storage storage_of(const Claim& claim) const;
  /// The labels of nodes on which placement depends.
  [[nodiscard]] std::set<std::string> node_label_keys() const;
};

/// `old` is what a change starts from.
Stage stage_for(const Finding& finding, const Objects& objects, const Objects& old,
                const ManifestOptions& options);

}  // namespace trawl::cluster::reproduce
