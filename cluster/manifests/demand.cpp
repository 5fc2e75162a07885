#include "cluster/manifests/demand.h"

#include <algorithm>

namespace trawl::cluster {

void Demand::add(const Member& member, std::int64_t replicas, std::int64_t each) {
  const IntOrPercent& surge = member.workload.max_surge;
  const auto pods = static_cast<long double>(replicas);
  const long double surging = surge.percent ? pods * surge.value / 100 + 1 : surge.value;
  steady_ += pods * each;
  // Every old pod may still be terminating when the last new one is made.
  overlap_ = std::max(overlap_, pods * each);
  surge_ = std::max(surge_, std::clamp(surging, 1.0L, std::max(pods, 1.0L)) * each);
  if (each > 0) {
    ++users_;
  }
}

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
