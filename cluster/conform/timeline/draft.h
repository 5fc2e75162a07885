// The passes that write a timeline, and what they share.
#pragma once

#include "cluster/conform/timeline/timeline.h"

namespace trawl::cluster::conform {

struct Draft {
  const Subject& subject;
  const std::vector<Subject>& subjects;
  const History& history;
  const Objects& manifests;
  Timeline timeline;

  /// What closed by this time is how things stand at the start.
  std::optional<std::int64_t> start_ends;
  /// What closes at this time or later is not judged.
  std::optional<std::int64_t> end;
  /// By the hash of a template, and by the index of a version of the workload.
  std::map<std::string, std::size_t> revision_of_hash;
  std::map<std::size_t, std::size_t> revision_of_version;
  /// From the history's pods to the timeline's.
  std::map<std::size_t, std::size_t> pod_numbers;
  /// The app of each of the timeline's pods, after the events so far.
  std::vector<std::size_t> apps;
  /// The workload was there before a history that does not list all its pods.
  bool began_earlier = false;

  [[nodiscard]] bool is_kind(WorkloadKind kind) const { return timeline.workload.kind == kind; }
  [[nodiscard]] bool is_at_start(const RecordedFact& fact) const { return fact.window.closes <= start_ends; }
  [[nodiscard]] std::vector<const RecordedFact*> facts_of(FactKind kind) const;
  /// Whether one of the workload's pods has certainly changed by then.
  [[nodiscard]] bool has_begun_by(const RecordedFact& fact) const;
  /// Adds the node if it is new.
  std::size_t node_number(const std::string& name);
  /// Returns its number.
  std::size_t add_app(const RevisionShape& shape);
  /// Throws std::length_error if there are too many, and leaves the workload unchecked.
  void check_limit(std::size_t count, std::size_t limit, std::string_view things);
  Event& add_event(What what, std::size_t object, const RecordedFact& fact, std::string text);
};

// In this order.
void number_revisions(Draft& draft);
void add_pods(Draft& draft);
void add_user_acts(Draft& draft);
void complete_start(Draft& draft);
void add_neighbours(Draft& draft);
void add_nodes(Draft& draft);
void add_placement(Draft& draft);
void judge_deletions(Draft& draft);
void judge_job_ending(Draft& draft);
void order_events(Timeline& timeline);

/// Adds a pod and its events. Those of a neighbour are taken as given.
void add_pod(Draft& draft, std::size_t index, std::size_t app, std::optional<std::size_t> revision);
void add_pod_event(Draft& draft, const RecordedFact& fact);

/// Whether the rules of one of the workload's revisions select pods of this shape, or its rules select them.
bool bears_on(const Draft& draft, const RevisionShape& other);

}  // namespace trawl::cluster::conform
