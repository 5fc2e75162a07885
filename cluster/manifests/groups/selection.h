// The labels by which selectors know a workload's pods.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/placement/pod_index.h"

namespace trawl::cluster {

/// Adds the labels that the workload's controller gives to all its pods. A hash stands for every revision.
void add_controller_labels(Workload& workload);
/// The first of its keys whose value differs between the pods of one workload, or empty.
std::string per_pod_key(const std::optional<Selector>& selector,
                        const std::vector<std::string>& more_keys = {});

/// They refer to the members.
std::vector<PodTemplate> templates_of(const std::vector<Member>& members);

}  // namespace trawl::cluster
