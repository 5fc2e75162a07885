// What a cluster recorded, whatever the form: objects, and facts about them in a partial order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/objects.h"

namespace trawl::cluster::conform {

enum class Form : std::uint8_t { Watch, Audit, Events };

/// When something happened. It came before all whose windows open after this one has closed.
struct Window {
  static constexpr std::int64_t dawn = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t dusk = std::numeric_limits<std::int64_t>::max();
  std::int64_t opens = dawn;
  std::int64_t closes = dusk;
};

/// Who changed a pod, as far as the record tells.
enum class PodWriter : std::uint8_t {
  Unknown,
  /// The controller of its workload.
  Controller,
  /// A user, or a part of Kubernetes whose reasons are not judged.
  Outsider,
  Eviction,
  TaintManager,
  GarbageCollector,
};

enum class Phase : std::uint8_t { Pending, Running, Succeeded, Failed };

struct PodState {
  std::string node;
  Phase phase = Phase::Pending;
  bool is_ready = false;
  bool is_deleting = false;
  /// Its grace period is over, or it never had one.
  bool is_stopped = false;
  /// It has a Job's finalizer.
  bool is_tracked = false;

  [[nodiscard]] bool is_finished() const { return phase == Phase::Succeeded || phase == Phase::Failed; }
};

/// A sorted hash of each field of a pod or template, with its value. A pod has all those of its template.
using Fingerprint = std::vector<std::size_t>;

struct Pod {
  std::string name_space;
  std::string name;
  /// Both are empty for a pod that has no controller. The kind alone is empty if the name is a guess.
  std::string owner_kind;
  std::string owner_name;
  /// The hash of its template. Events do not tell it, but for the pods of a Deployment.
  std::optional<std::string> revision;
  /// Events do not tell it.
  std::optional<PodSpec> spec;
  Fingerprint fingerprint;
  /// The node for which a DaemonSet made it.
  std::string pinned_to;
  /// As RFC 3339 has it, which sorts.
  std::string created_at;
  /// Set if it was there before the history began.
  std::optional<PodState> initial;
};

/// What says whose a pod is, after a change to it.
struct Allegiance {
  Labels labels;
  std::string owner_kind;
  std::string owner_name;

  bool operator==(const Allegiance&) const = default;
};

struct WorkloadVersion {
  Workload workload;
  Fingerprint fingerprint;
  /// No controller has seen it yet, so this is its creation.
  bool is_new = false;
};

/// The fields of a workload that its model holds constant, for comparing.
std::string settings_of(const Workload& workload);

struct NodeVersion {
  Node node;
  /// The status of its Ready condition: True, False or Unknown.
  std::string ready;
};

enum class FactKind : std::uint8_t {
  PodCreated,
  PodBound,
  PodReported,
  /// Its labels or its controller are changed.
  PodRelabelled,
  PodDeleted,
  /// Its grace period is ended.
  PodStopped,
  /// A Job's finalizer is taken off it.
  PodReleased,
  /// A change of a pod that the API server never makes.
  PodCorrupted,
  WorkloadChanged,
  WorkloadDeleted,
  /// A Deployment's ReplicaSet has this size.
  SetSized,
  SetDeleted,
  NodeChanged,
  NodeDeleted,
  BudgetChanged,
  BudgetDeleted,
};

struct RecordedFact {
  FactKind kind = FactKind::PodCreated;
  Place place;
  Window window;
  /// The facts of one stream are in order, as are those of one object.
  std::optional<std::size_t> stream;
  /// In an audit log, the resourceVersion that the write made.
  std::optional<std::int64_t> version;
  PodWriter actor = PodWriter::Unknown;
  ObjectName object;
  /// In the history's pods, workloads, nodes or budgets, as the kind says. Events give a set none.
  std::optional<std::size_t> index;
  /// Of a pod, afterwards. Only PodRelabelled has an allegiance.
  PodState state;
  Allegiance allegiance;
  int size = 0;
  /// It only says how things stood when the record began.
  bool is_initial = false;
  /// For PodCorrupted: what is said to have happened.
  std::string oddity;

  [[nodiscard]] bool is_about_pod() const { return kind <= FactKind::PodCorrupted; }
};

struct History {
  Form form = Form::Watch;
  std::vector<std::string> files;
  /// How many watch events, requests or Events were read.
  std::size_t records = 0;
  std::vector<RecordedFact> facts;
  std::vector<Pod> pods;
  std::vector<WorkloadVersion> workloads;
  std::vector<NodeVersion> nodes;
  std::vector<DisruptionBudget> budgets;
  /// The last version of each.
  std::map<ObjectName, Claim> claims;
  std::map<std::string, Volume> volumes;
  /// The Jobs that are seen to end, with the reasons that their conditions or Events give.
  std::map<ObjectName, std::set<std::string>> job_endings;
  /// Whether pods that were there before the record began are all in it.
  bool lists_all_pods = true;
  /// Whether something may have refused to create pods.
  bool has_quota = false;
  /// The objects, by name, some of whose Events were merged or dropped.
  std::vector<std::string> with_gaps;
  /// How many records were of no use, for each reason.
  std::map<std::string, std::size_t> ignored;
  std::vector<InputNotice> notices;
};

/// Reads files, folders and "-" for standard input. Throws InputError.
History read_history(const std::vector<std::string>& paths);

}  // namespace trawl::cluster::conform
