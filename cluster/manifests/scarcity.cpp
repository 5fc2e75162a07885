#include "cluster/manifests/scarcity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "cluster/manifests/demand.h"

namespace trawl::cluster {
namespace {

/// Whether some node has room for its pod however the others are placed, even while one node is drained:
/// all that is asked for is too little to fill the rest.
bool always_finds_room(const Member& member, const Cluster& cluster,
                       const std::map<std::string, long double>& totals) {
  const PodSpec& pod = member.workload.pod;
  const auto is_tied = [](const Mount& mount) { return mount.reach || !mount.topology_key.empty(); };
  if (member.workload.kind == WorkloadKind::DaemonSet || !pod.affinity.empty() ||
      !pod.anti_affinity.empty() || !pod.spread.empty() || !pod.host_ports.empty() ||
      std::ranges::any_of(member.mounts, is_tied)) {
    return false;
  }
  long double full_nodes = 0;
  for (const auto& [resource, total] : totals) {
    const std::int64_t request = request_of(pod, resource);
    std::int64_t smallest = std::numeric_limits<std::int64_t>::max();
    for (const Node& node : cluster.nodes) {
      if (may_run_on(member, node)) {
        smallest = std::min(smallest, allocatable(node, resource).value_or(smallest));
      }
    }
    if (smallest < request) {
      return false;
    }
    if (request > 0) {
      full_nodes += std::floor(total / static_cast<long double>(smallest - request + 1));
    }
  }
  return full_nodes + 1 < static_cast<long double>(usable_nodes(member, cluster));
}

}  // namespace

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
          demand.add(member, member.most_replicas(1), request_of(member.workload.pod, resource));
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

void part_crowd(Group& all, const Cluster& cluster, std::vector<NotChecked>& omissions) {
  constexpr std::size_t most_rivals = 6;
  std::vector<const Member*> rivals;
  for (const Member& member : all.members) {
    const auto is_wanted = [&](const std::string& resource) {
      return request_of(member.workload.pod, resource) > 0;
    };
    if (std::ranges::any_of(all.scarce, is_wanted)) {
      rivals.push_back(&member);
    }
  }
  if (rivals.size() <= most_rivals) {
    return;
  }
  all.shares_nodes = false;
  std::map<std::string, long double> totals;
  for (const std::string& resource : all.scarce) {
    Demand demand;
    for (const Member* rival : rivals) {
      demand.add(*rival, most_pods(*rival, cluster), request_of(rival->workload.pod, resource));
    }
    totals[resource] = demand.peak();
  }
  const std::string reason = fmt::format(
      "{} workloads compete for the nodes' {}, too many to search together; it was checked without the "
      "others",
      rivals.size(), fmt::join(all.scarce, " and "));
  for (const Member* rival : rivals) {
    if (always_finds_room(*rival, cluster, totals)) {
      continue;
    }
    omissions.push_back(not_checked(rival->workload.meta, reason, rival->workload.pod.resources_place));
  }
}

}  // namespace trawl::cluster
