// Decides the rules for every workload, on several threads.
#pragma once

#include <cstddef>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

struct Judgement {
  /// Of the workload, among the input's.
  std::size_t position = 0;
  /// Whether any rule was decided, or none applies.
  bool is_checked = false;
  std::vector<Finding> findings;
  std::vector<NotChecked> not_checked;
  /// Named after their workload, which need not make them unique.
  std::vector<EmittedModel> models;
};

/// They remember the searches that they have made, so all the trials of a run share them.
struct Deciders {
  explicit Deciders(const ManifestOptions& options);

  scenarios::Decider of_rules;
  scenarios::Decider of_remedies;
};

/// One for each member, in the order of the input, and the same on any number of threads.
std::vector<Judgement> judge(const std::vector<Group>& groups, const Cluster& cluster,
                             const std::vector<scenarios::Rule>& rules, const ManifestOptions& options,
                             const Deciders& deciders);

}  // namespace trawl::cluster
