// Workloads on a cluster, with all that is static resolved to tables. It holds no names, so equal problems
// compare equal. Numbers that refer to workloads, nodes, topologies and resources are indices.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/library/amount.h"
#include "cluster/placement/tables.h"

namespace trawl::cluster::scenarios {

using cluster::Fit;
using cluster::Revisions;
using library::Amount;
using placement::is_per_node;
using placement::PlacementTerm;
using placement::Resource;
using placement::Spread;
using placement::Topology;

using Indices = std::vector<std::size_t>;

/// So many of a workload's pods, or more than half of them.
struct Quorum {
  int pods = 0;
  bool is_majority = false;

  [[nodiscard]] int of(int size) const { return is_majority ? (size / 2) + 1 : pods; }
  bool operator==(const Quorum&) const = default;
};

/// When an object of a change is applied. The installer waits for one stage before it starts the next.
struct Moment {
  int stage = 0;
  int order = 0;
  auto operator<=>(const Moment&) const = default;
};

/// One line of a ResourceQuota.
struct Quota {
  std::int64_t hard = 0;
  /// For each workload, what one pod is charged: 0 if it is out of scope, over `hard` if it is always
  /// refused.
  std::vector<std::int64_t> charges;
  /// Otherwise a pod is not charged once its grace period is over.
  bool counts_objects = false;
  /// When a change brings it, and when one ends it.
  std::optional<Moment> from{};
  std::optional<Moment> until{};
  bool operator==(const Quota&) const = default;
};

/// A CronJob is its Job, a ReplicationController is a ReplicaSet, and an Argo Rollout is a Deployment.
enum class Kind : std::uint8_t { Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, Pod };
/// None is for OnDelete, for paused workloads, and for the kinds that have no rollouts. The last two are
/// those of an Argo Rollout.
enum class Strategy : std::uint8_t { RollingUpdate, Recreate, None, Canary, BlueGreen };

/// What a change does to a workload. One that is updated has a second row, which is superseded, for what it
/// was before.
struct Transition {
  enum class Role : std::uint8_t { Unchanged, Added, Updated, Superseded, Removed };
  Role role = Role::Unchanged;
  Moment moment{};
  /// The rest is for those two. This is the other row.
  std::size_t counterpart = 0;
  /// Whether its pods are replaced.
  bool rolls = false;
  /// What the apply sets its replicas to, if it does.
  std::optional<int> reset{};

  [[nodiscard]] bool has_counterpart() const { return role == Role::Updated || role == Role::Superseded; }
  /// Whether the row is of the new release, and so is applied.
  [[nodiscard]] bool is_applied() const { return role == Role::Added || role == Role::Updated; }
  [[nodiscard]] bool is_old() const { return role == Role::Superseded || role == Role::Removed; }
  bool operator==(const Transition&) const = default;
};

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
  /// A StatefulSet has only the second.
  Amount max_surge;
  Amount max_unavailable;
  /// The percentages at which an Argo Rollout halts, ascending.
  std::vector<int> weights;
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
  /// How many of its pods must stay ready, and how many must run for any to be ready.
  Quorum min_available;
  Quorum ready_needs;
  std::int64_t priority = 0;
  /// Its preemptionPolicy is not Never.
  bool preempts = true;
  Transition change;
  /// terminationGracePeriodSeconds is 0.
  bool has_no_grace = false;
  /// Hooks run one at a time, each in a stage of its own. The release is stage 0, and some hooks run beside
  /// it.
  int stage = 0;
  bool meets_release = true;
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
  std::vector<PlacementTerm> affinity;
  std::vector<PlacementTerm> anti_affinity;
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
  /// The topology of the zones, if the loss of one matters.
  std::optional<std::size_t> zones;
  /// Whether it is about the change from one release to the next, which is then its only scenario.
  bool is_change = false;
  bool operator==(const Problem&) const = default;
};

}  // namespace trawl::cluster::scenarios
