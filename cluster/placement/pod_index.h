// Which pods a selector picks, and which share a host port.
#pragma once

#include <cstddef>
#include <utility>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// Pods that are placed alike. What it points to must outlive it.
struct PodTemplate {
  const PodSpec* pod = nullptr;
  WorkloadKind kind = WorkloadKind::Pod;
  std::string name_space;
  const Labels* namespace_labels = nullptr;
  /// If it stands for all of a workload's revisions, the label that tells those apart.
  std::string revision_label{};
};

/// Which revisions of its own workload a term selects: `matchLabelKeys` or `mismatchLabelKeys` on the
/// template's hash.
enum class Revisions : std::uint8_t { All, Same, Other };

/// Empty for the kinds that have no revisions.
std::string revision_label(WorkloadKind kind);

PodAffinityTerm as_term(const SpreadConstraint& spread);
Revisions revisions_of(const PodTemplate& owner, const PodAffinityTerm& term);

/// Answers in time proportional to the pods that have one of the selector's labels. Results are ascending
/// indices into the templates.
class PodIndex {
 public:
  explicit PodIndex(std::vector<PodTemplate> templates);

  [[nodiscard]] const std::vector<PodTemplate>& templates() const { return templates_; }
  [[nodiscard]] std::vector<std::size_t> selected(const DisruptionBudget& budget) const;
  [[nodiscard]] std::vector<std::size_t> selected(std::size_t owner, const PodAffinityTerm& term) const;
  /// The scheduler counts a pod towards affinity only if it matches all of the terms.
  [[nodiscard]] std::vector<std::size_t> attracting(std::size_t owner) const;
  [[nodiscard]] std::vector<std::size_t> port_clashes(std::size_t owner) const;

 private:
  [[nodiscard]] std::vector<std::size_t> matching(const Selector& selector) const;

  std::vector<PodTemplate> templates_;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> by_label_;
  std::map<int, std::vector<std::size_t>> by_port_;
};

}  // namespace trawl::cluster
