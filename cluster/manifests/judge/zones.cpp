#include "cluster/manifests/judge/zones.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace trawl::cluster {
namespace {

bool has_lone_node(const Cluster& cluster) {
  std::map<std::pair<std::string, std::string>, int> sizes;
  for (const Node& node : cluster.nodes) {
    const Labels& labels = node.meta.labels;
    if (labels.contains(zone_label) && labels.at(pool_label) != named_pool) {
      ++sizes[{labels.at(pool_label), labels.at(zone_label)}];
    }
  }
  return std::ranges::any_of(sizes, [](const auto& zone) { return zone.second == 1; });
}

}  // namespace

std::optional<Cluster> without_lone_nodes(const Cluster& cluster) {
  if (!cluster.is_default || cluster.pool_size == 1 || !has_lone_node(cluster)) {
    return std::nullopt;
  }
  // Zones are dealt out in turn, so this ends once a pool has two nodes for each that it names.
  Cluster grown = cluster;
  while (has_lone_node(grown)) {
    grown = cluster.resized(2 * grown.pool_size);
  }
  return grown;
}

bool shares_zonal_disk(const Member& member) {
  return std::ranges::any_of(member.mounts, [](const Mount& mount) {
    return mount.access == scenarios::Access::OneNode && !mount.is_per_ordinal &&
           mount.topology_key.ends_with("/zone");
  });
}

ZoneTrials zone_trials(const Group& group, const Cluster& cluster, const std::optional<Cluster>& grown) {
  ZoneTrials trials;
  if (grown && std::ranges::any_of(group.members, shares_zonal_disk)) {
    trials.grown = tabulate(group, *grown);
  }
  for (const Member& member : group.members) {
    const auto disk = std::ranges::find_if(member.mounts, &Mount::may_be_zonal);
    if (trials.unknown_disk == nullptr && disk != member.mounts.end()) {
      trials.unknown_disk = &*disk;
    }
  }
  if (trials.unknown_disk == nullptr) {
    return trials;
  }
  Group& zonal = trials.zonal_group.emplace(group);
  for (Member& member : zonal.members) {
    for (Mount& mount : member.mounts) {
      mount.topology_key = mount.may_be_zonal ? zone_label : mount.topology_key;
    }
  }
  trials.zonal = tabulate(zonal, cluster);
  if (grown) {
    trials.zonal_grown = tabulate(zonal, *grown);
  }
  return trials;
}

}  // namespace trawl::cluster
