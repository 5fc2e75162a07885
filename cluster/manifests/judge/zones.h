// What a pass may owe to the zones. A made-up cluster of a few nodes has one to a zone, which real ones
// seldom have, and the input may not say whether its disks stay in a zone.
#pragma once

#include <optional>

#include "cluster/manifests/groups/nodes.h"
#include "cluster/manifests/groups/tables.h"

namespace trawl::cluster {

/// The made-up cluster, grown until no node of a pool is alone in its zone. Nothing if that is so already, or
/// if it was given, or asked for, as a single node.
std::optional<Cluster> without_lone_nodes(const Cluster& cluster);

/// Whether its pods share a disk that one node at a time, of one zone, can attach. If that zone has no other
/// node, they can never compete for it.
bool shares_zonal_disk(const Member& member);

/// The tables on which a group's passes are tried again. Each is there only if it can make a difference.
struct ZoneTrials {
  /// On the grown cluster.
  std::optional<TabulatedGroup> grown;
  /// The group with the disks of unknown classes each in one zone, and its tables on the cluster and the
  /// grown one.
  std::optional<Group> zonal_group;
  std::optional<TabulatedGroup> zonal;
  std::optional<TabulatedGroup> zonal_grown;
  /// The first such disk.
  const Mount* unknown_disk = nullptr;
};

/// The group must outlive the result.
ZoneTrials zone_trials(const Group& group, const Cluster& cluster, const std::optional<Cluster>& grown);

}  // namespace trawl::cluster
