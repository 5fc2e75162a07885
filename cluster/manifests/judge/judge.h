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

/// One for each member, in the order of the input, and the same on any number of threads.
std::vector<Judgement> judge(const std::vector<Group>& groups, const Cluster& cluster,
                             const std::vector<scenarios::Rule>& rules, const ManifestOptions& options);

}  // namespace trawl::cluster
