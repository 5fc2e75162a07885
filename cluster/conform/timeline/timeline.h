// One workload's part of a history, in the terms of the library: how things stood, what its users did, and
// the events that a run must show. Pods, nodes, revisions and events are known by their positions in it.
#pragma once

#include <set>

#include "cluster/conform/timeline/subjects.h"
#include "cluster/placement/tables.h"

namespace trawl::cluster::conform {

struct TimelinePod {
  std::string name;
  /// At first: 0 for the workload's own. The others are neighbours, which bear on where its pods may go.
  std::size_t app = 0;
  std::optional<std::size_t> revision;
  std::optional<int> ordinal;
  std::optional<std::size_t> pinned_to;
  /// The node that it has, or gets.
  std::optional<std::size_t> node;
  bool is_born_bound = false;
  bool reaches_volumes = true;
  std::optional<PodState> initial;
};

/// What a Node is to the workload's pods.
struct NodeView {
  bool exists = true;
  std::string ready = "True";
  bool is_cordoned = false;
  /// It has a taint that is not tolerated: NoSchedule, NoExecute, or NoExecute for more than a while.
  bool repels = false;
  bool expels = false;
  bool expels_later = false;
  /// What it is to the pods of each revision.
  std::vector<Fit> fits{};
  /// As much of it as the pods' other rules read: the labels that are topology keys, and what is scarce.
  Labels labels{};
  Resources allocatable{};
  /// Views of one node that differ in those three are different kinds of node in `Timeline::placement`.
  std::size_t kind = 0;

  bool operator==(const NodeView&) const = default;
};

struct TimelineNode {
  std::string name;
  /// Null if only its name is known.
  const Node* object = nullptr;
  bool is_watched = false;
  NodeView initial;
};

/// What the pods of one revision, or of one neighbour, have in common.
struct RevisionShape {
  std::string name_space;
  PodSpec spec;
};

/// What its users want of the workload.
struct DesiredState {
  bool exists = true;
  int replicas = 0;
  std::size_t revision = 0;

  bool operator==(const DesiredState&) const = default;
};

/// A controller may hear of an act late, so no event has to wait for it at once.
struct Act {
  DesiredState desired;
  Window window;
  Place place;
  std::string text;
  /// The history does not show it, but only what followed from it.
  bool is_inferred = false;
  /// How many events come before it.
  std::size_t after = 0;
};

enum class What : std::uint8_t {
  Created,
  Bound,
  Reported,
  /// It leaves the workload, joins it, or is a neighbour whose labels change.
  Relabelled,
  Deleted,
  Stopped,
  Released,
  Resized,
  NodeChanged,
  Corrupted
};

struct Event {
  What what = What::Created;
  PodWriter actor = PodWriter::Unknown;
  Window window;
  std::optional<std::size_t> stream;
  std::optional<std::int64_t> version;
  Place place;
  std::string text;
  /// A pod; for Resized a revision, and for NodeChanged a node.
  std::size_t object = 0;
  Phase phase = Phase::Pending;
  bool is_ready = false;
  /// For Resized the size, for Relabelled the app, and for an eviction how many pods a budget keeps
  /// available.
  int number = 0;
  NodeView view;
  /// Whether a deletion that nothing else explains may be taken for a user's.
  bool may_be_manual = false;
  /// Whether a Job's deadline, or one of its policies, may have ended it by then.
  bool may_end_job = false;

  /// How many events, and how many acts, come before it.
  std::size_t after = 0;
  std::size_t acts = 0;
  /// The neighbouring events of its object, and one more that comes before it.
  std::optional<std::size_t> previous;
  std::optional<std::size_t> following;
  std::optional<std::size_t> predecessor;

  [[nodiscard]] bool is_about_pod() const { return what != What::Resized && what != What::NodeChanged; }
};

struct Timeline {
  ObjectName name;
  /// For its kind and its settings.
  Workload workload;
  std::size_t revisions = 1;
  /// One for each revision, and then one for each neighbouring app.
  std::vector<RevisionShape> shapes;
  std::vector<TimelinePod> pods;
  std::vector<TimelineNode> nodes;
  /// Those of which a node may run short.
  std::vector<std::string> scarce;
  /// Its templates are the shapes, and its nodes are the kinds of the views.
  placement::Tables placement;

  DesiredState start;
  /// Of a Deployment's ReplicaSets, at the start.
  std::vector<int> sizes;
  std::vector<Act> acts;
  /// In the order in which their windows close.
  std::vector<Event> events;

  /// Whether the history shows the workload's own object, its ReplicaSets' sizes, and its pods' statuses.
  bool shows_spec = false;
  bool shows_sizes = false;
  bool shows_status = true;
  /// What may have happened unseen: a change to one of these counts or to any template, a controller's
  /// deletions, and refusals to create pods.
  std::set<int> unseen_counts;
  bool has_unseen_templates = false;
  bool has_unseen_deletions = false;
  bool has_refusals = false;
  bool evicts_unready = false;
  /// The history says that the Job ended in a way that the library does not know.
  bool shows_early_end = false;

  /// Why the events stop early, or why there are none.
  std::optional<InputNotice> unchecked;

  /// Whether the workload's controller may be the one that shows the event.
  [[nodiscard]] bool is_for_controller(const Event& event) const;
  /// Whether it is a StatefulSet that may replace several pods at once.
  [[nodiscard]] bool needs_feature_gate() const;
  /// The most replicas that anything in it asks for.
  [[nodiscard]] int most_replicas() const;
};

/// It refers to the Nodes of `history` and `manifests`.
Timeline make_timeline(const Subject& subject, const std::vector<Subject>& subjects, const History& history,
                       const Objects& manifests);

}  // namespace trawl::cluster::conform
