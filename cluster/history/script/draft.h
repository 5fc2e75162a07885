// The passes that write a script, and what they share.
#pragma once

#include "cluster/history/script/script.h"

namespace trawl::cluster::history {

struct Draft {
  const Subject& subject;
  const std::vector<Subject>& subjects;
  const History& history;
  const Objects& manifests;
  Script script;

  /// What closed by this time is part of the scene.
  std::optional<std::int64_t> scene_end;
  /// What closes at this time or later is not judged.
  std::optional<std::int64_t> end;
  /// By the hash of a template, and by the index of a version of the workload.
  std::map<std::string, std::size_t> revision_of_hash;
  std::map<std::size_t, std::size_t> revision_of_version;
  /// From the history's pods to the script's.
  std::map<std::size_t, std::size_t> pod_numbers;
  /// The workload was there before a history that does not list all its pods.
  bool began_earlier = false;

  [[nodiscard]] bool is_kind(WorkloadKind kind) const { return script.workload.kind == kind; }
  [[nodiscard]] bool is_in_scene(const Fact& fact) const { return fact.window.closes <= scene_end; }
  [[nodiscard]] std::vector<const Fact*> facts_of(FactKind kind) const;
  /// Whether one of the workload's pods has certainly changed by then.
  [[nodiscard]] bool has_begun_by(const Fact& fact) const;
  /// Adds the node if it is new.
  std::size_t node_number(const std::string& name);
  Event& add_event(What what, std::size_t object, const Fact& fact, std::string text);
};

// In this order.
void number_revisions(Draft& draft);
void add_pods(Draft& draft);
void add_wishes(Draft& draft);
void complete_scene(Draft& draft);
void add_neighbours(Draft& draft);
void add_nodes(Draft& draft);
void judge_deletions(Draft& draft);
void order_events(Script& script);

/// Adds a pod and its events. Those of a neighbour are taken as given.
void add_pod(Draft& draft, std::size_t index, std::size_t app, std::optional<std::size_t> revision);
void add_pod_event(Draft& draft, const Fact& fact);

/// Whether a term of the pods of one shape selects those of another.
bool selects(const Shape& owner, const PodAffinityTerm& term, const Shape& other);
bool share_a_port(const Shape& first, const Shape& second);

}  // namespace trawl::cluster::history
