#include "cluster/manifests/groups/demand.h"

#include <algorithm>

namespace trawl::cluster {

bool may_run_on(const Member& member, const Node& node) {
  const scenarios::Fit fit = fit_of(member.workload, node);
  const std::string& pinned = member.workload.pod.node_name;
  return fit.is_selected && (pinned.empty() ? fit.is_tolerated : pinned == node.meta.name);
}

std::size_t usable_nodes(const Member& member, const Cluster& cluster) {
  return static_cast<std::size_t>(
      std::ranges::count_if(cluster.nodes, [&](const Node& node) { return may_run_on(member, node); }));
}

std::int64_t most_pods(const Member& member, const Cluster& cluster) {
  return member.most_replicas(usable_nodes(member, cluster));
}

}  // namespace trawl::cluster
