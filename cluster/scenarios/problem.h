// Workloads on a cluster, with all that is static resolved to tables. It holds no names, so equal problems
// compare equal. Numbers that refer to workloads, nodes, topologies and resources are indices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace trawl::cluster::scenarios {

/// A number of pods, or a percentage. It is rounded in the model, since an autoscaler changes what it comes
/// to.
struct Amount {
  int value = 0;
  bool is_percent = false;
  bool operator==(const Amount&) const = default;
};

/// A topology key.
struct Topology {
  /// For each node, a number for its value of the key, or nothing if it lacks the label.
  std::vector<std::optional<int>> domains;
  bool operator==(const Topology&) const = default;
};

/// Something that nodes have a limited amount of: cpu, memory, pods. Leave out what is ample.
struct Resource {
  /// For each node.
  std::vector<std::int64_t> allocatable;
  /// For each workload, what one pod takes, in the same unit.
  std::vector<std::int64_t> requests;
  bool operator==(const Resource&) const = default;
};

/// One line of a ResourceQuota.
struct Quota {
  std::int64_t hard = 0;
  /// For each workload, what one pod is charged: 0 if it is out of scope, over `hard` if it is always
  /// refused.
  std::vector<std::int64_t> charges;
  /// Otherwise a pod is not charged once its grace period is over.
  bool counts_objects = false;
  bool operator==(const Quota&) const = default;
};

/// What one node is to one workload.
struct Fit {
  /// The nodeSelector and the required node affinity match.
  bool is_selected = true;
  /// No NoSchedule or NoExecute taint, and no cordon, keeps the scheduler from it.
  bool is_tolerated = true;
  /// It has a NoExecute taint that is not tolerated at all.
  bool is_expelled = false;
  /// It has a NoExecute taint that is tolerated only for tolerationSeconds.
  bool is_expelled_later = false;
  bool operator==(const Fit&) const = default;
};

/// Which revisions of its own workload a term selects: `matchLabelKeys` or `mismatchLabelKeys` on the
/// template's hash.
enum class Revisions : std::uint8_t { All, Same, Other };

/// A required term of pod affinity or anti-affinity, or the selector of a spread constraint.
struct Term {
  std::size_t topology = 0;
  /// The workloads whose pods it selects, ascending.
  std::vector<std::size_t> workloads;
  Revisions revisions = Revisions::All;
  bool operator==(const Term&) const = default;
};

/// A DoNotSchedule constraint.
struct Spread {
  Term term;
  int max_skew = 1;
  int min_domains = 1;
  /// nodeAffinityPolicy and nodeTaintsPolicy.
  bool honors_affinity = true;
  bool honors_taints = false;
  bool operator==(const Spread&) const = default;
};

/// A CronJob is its Job, and a ReplicationController is a ReplicaSet.
enum class Kind : std::uint8_t { Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, Pod };
/// None is for OnDelete, for paused workloads, and for the kinds that have no rollouts.
enum class Strategy : std::uint8_t { RollingUpdate, Recreate, None };

struct Autoscaler {
  int min_replicas = 1;
  int max_replicas = 1;
  bool operator==(const Autoscaler&) const = default;
};

struct Workload {
  Kind kind = Kind::Deployment;
  /// A Job's parallelism. A DaemonSet's is not read.
  int replicas = 1;
  Strategy strategy = Strategy::RollingUpdate;
  /// Of a Deployment or a DaemonSet.
  Amount max_surge;
  Amount max_unavailable;
  /// Of a StatefulSet.
  bool is_parallel = false;
  int partition = 0;
  /// Of a Job. 0 completions leaves them unset, and `waits_for_termination` is podReplacementPolicy: Failed.
  int completions = 1;
  int backoff_limit = 6;
  bool waits_for_termination = false;
  /// A CronJob whose concurrencyPolicy lets its next run start while a pod of this one is left.
  bool runs_overlap = false;

  bool is_singleton = false;
  std::vector<Autoscaler> autoscalers;

  /// For each node.
  std::vector<Fit> fits;
  /// spec.nodeName.
  std::optional<std::size_t> node;
  /// Whether it tolerates node.kubernetes.io/unschedulable; and unreachable, with no time limit. A DaemonSet
  /// does both whatever these say.
  bool tolerates_cordon = false;
  bool tolerates_lost_node = false;
  /// The workloads with which it shares a host port, ascending: itself too, if it has one.
  std::vector<std::size_t> port_clashes;
  std::vector<Term> affinity;
  std::vector<Term> anti_affinity;
  std::vector<Spread> spread;
  bool operator==(const Workload&) const = default;
};

/// A PodDisruptionBudget.
struct Budget {
  /// Ascending.
  std::vector<std::size_t> workloads;
  Amount amount;
  /// Otherwise `amount` is minAvailable.
  bool is_max_unavailable = false;
  bool operator==(const Budget&) const = default;
};

/// ReadWriteMany or ReadOnlyMany; ReadWriteOnce; ReadWriteOncePod.
enum class Access : std::uint8_t { ManyNodes, OneNode, OnePod };

/// A claim and its volume.
struct Claim {
  /// The workloads that mount it, ascending.
  std::vector<std::size_t> workloads;
  Access access = Access::OneNode;
  /// A StatefulSet's claim template: each ordinal has a claim of its own.
  bool is_per_ordinal = false;
  /// For each node, whether the volume can be there. Empty means everywhere.
  std::vector<bool> reachable;
  /// If set, the volume stays for good in the domain of this topology in which it is first used.
  std::optional<std::size_t> topology;
  bool operator==(const Claim&) const = default;
};

/// It may hold workloads that cannot affect each other, and limits that are never reached. Both are left out
/// of models.
struct Problem {
  std::size_t nodes = 0;
  std::vector<Workload> workloads;
  std::vector<Topology> topologies;
  std::vector<Resource> resources;
  std::vector<Quota> quotas;
  std::vector<Budget> budgets;
  std::vector<Claim> claims;
  bool operator==(const Problem&) const = default;
};

}  // namespace trawl::cluster::scenarios
