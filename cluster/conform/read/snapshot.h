// One version of one object, as a watch or an audit log shows it.
#pragma once

#include "cluster/conform/history/history.h"
#include "cluster/objects/field.h"

namespace trawl::cluster::conform {

/// The last five are requests that an audit log shows without the object.
enum class SnapshotKind : std::uint8_t {
  Added,
  Modified,
  Deleted,
  Bound,
  Evicted,
  Scaled,
  Reported,
  Relabelled
};

struct Snapshot {
  SnapshotKind change = SnapshotKind::Modified;
  Place place;
  ObjectName object;
  std::string uid;
  std::optional<std::int64_t> version;
  Window window;
  std::optional<std::size_t> stream;
  PodWriter actor = PodWriter::Unknown;
  bool is_deleting = false;
  /// Of a pod: nothing has been done to it since its creation.
  bool is_untouched = false;
  PodState state;
  int replicas = 0;
  /// For Reported: the pod's phase, and the status of the Ready condition, if the request sets them.
  std::optional<Phase> new_phase;
  std::optional<std::string> new_readiness;
  /// For Relabelled.
  Allegiance allegiance;

  std::optional<Pod> pod;
  std::optional<WorkloadVersion> workload;
  std::optional<NodeVersion> node;
  std::optional<DisruptionBudget> budget;
};

/// Nothing for an object whose changes are not followed, which `history` then counts or keeps. Throws
/// InputError.
std::optional<Snapshot> read_snapshot(const yaml::Value& value, SnapshotKind change, History& history);

/// Reads the body of a request that updates or patches the status of a pod or a Node.
void read_status_change(const YamlField& request, Snapshot& snapshot);

/// Nothing for a request that changed nothing. Throws InputError.
std::optional<Snapshot> read_request(const yaml::Value& value, History& history);

/// Puts the snapshots of watches into one order, as far as their resourceVersions tell it.
void merge_watches(std::vector<Snapshot>& snapshots);

/// Adds what changed from each snapshot of an object to the next.
void add_changes(std::vector<Snapshot> snapshots, History& history);

}  // namespace trawl::cluster::conform
