#include "cluster/manifests/groups/scarce_resources.h"

#include <algorithm>
#include <optional>
#include <set>

#include "cluster/manifests/groups/demand.h"

namespace trawl::cluster {

std::vector<std::string> scarce_resources(const std::vector<Member>& members, const Cluster& cluster) {
  if (cluster.is_default) {
    return {};
  }
  std::set<std::string> requested = {"pods"};
  for (const Member& member : members) {
    for (const auto& [resource, amount] : member.workload.pod.requests) {
      requested.insert(resource);
    }
  }
  std::vector<std::string> scarce;
  for (const std::string& resource : requested) {
    const auto may_run_short = [&](const Node& node) {
      const std::optional<std::int64_t> room = allocatable(node, resource);
      if (!room) {
        return false;
      }
      Demand demand;
      for (const Member& member : members) {
        if (may_run_on(member, node)) {
          demand.add(member.most_replicas(1), request_of(member.workload.pod, resource));
        }
      }
      return demand.peak() > static_cast<long double>(*room);
    };
    if (std::ranges::any_of(cluster.nodes, may_run_short)) {
      scarce.push_back(resource);
    }
  }
  return scarce;
}

}  // namespace trawl::cluster
