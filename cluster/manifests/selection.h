// Which workloads' pods a selector picks.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cluster/manifests/group.h"

namespace trawl::cluster {

/// Adds the labels that the workload's controller gives to all its pods. A hash stands for every revision.
void add_controller_labels(Workload& workload);
/// The first of its keys whose value differs between the pods of one workload, or empty.
std::string per_pod_key(const std::optional<Selector>& selector,
                        const std::vector<std::string>& more_keys = {});

PodAffinityTerm as_term(const SpreadConstraint& spread);
scenarios::Revisions revisions_of(const Workload& owner, const PodAffinityTerm& term);

/// Answers in time proportional to the pods that have one of the selector's labels. Results are ascending
/// indices into `members`, which must outlive it.
class PodIndex {
 public:
  explicit PodIndex(const std::vector<Member>& members);

  [[nodiscard]] std::vector<std::size_t> selected(const DisruptionBudget& budget) const;
  [[nodiscard]] std::vector<std::size_t> selected(std::size_t owner, const PodAffinityTerm& term) const;
  /// The scheduler counts a pod towards affinity only if it matches all of the terms.
  [[nodiscard]] std::vector<std::size_t> attracting(std::size_t owner) const;
  [[nodiscard]] std::vector<std::size_t> port_clashes(std::size_t owner) const;

 private:
  [[nodiscard]] std::vector<std::size_t> matching(const Selector& selector) const;

  const std::vector<Member>& members_;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> by_label_;
  std::map<int, std::vector<std::size_t>> by_port_;
};

}  // namespace trawl::cluster
