// Deals the facts of a history out to the workloads that they are about.
#pragma once

#include <set>

#include "cluster/conform/history/history.h"

namespace trawl::cluster::conform {

/// One workload, from its creation to its deletion; or one pod that has no controller.
struct Subject {
  ObjectName name;
  /// As the manifests give it, or else as the history first shows it.
  Workload workload;
  /// Indices into the history's pods, each with the hash of its template if that is known.
  std::map<std::size_t, std::optional<std::string>> pods;
  /// About it, its ReplicaSets and its pods, in the history's order.
  std::vector<const RecordedFact*> facts;
  /// Those of its pods that were not its own at first.
  std::set<std::size_t> adopted{};
};

/// Only workloads that have pods in the history. What is about others is counted in `ignored`.
std::vector<Subject> find_subjects(const History& history, const Objects& manifests,
                                   std::map<std::string, std::size_t>& ignored);

/// Manifests often leave their namespace to the command that applies them.
bool applies_in(const Metadata& manifest, const std::string& name_space);

/// The hash with which the name of a Deployment's ReplicaSet ends.
std::string hash_of_set(const std::string& name);

}  // namespace trawl::cluster::conform
