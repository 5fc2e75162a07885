// What one node is to one pod, whatever other pods there are.
#pragma once

#include "cluster/objects/objects.h"

namespace trawl::cluster {

inline constexpr const char* hostname_label = "kubernetes.io/hostname";
inline constexpr const char* zone_label = "topology.kubernetes.io/zone";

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

/// These count the tolerations that admission adds to every pod, and a DaemonSet to its own.
Fit fit_of(const PodSpec& pod, WorkloadKind kind, const Node& node);
Fit fit_of(const PodSpec& pod, WorkloadKind kind, const Taint& taint);
Fit fit_of(const Workload& workload, const Node& node);

bool any_matches(const std::vector<NodeTerm>& terms, const Node& node);
/// Whether it does so with no time limit.
bool tolerates(const PodSpec& pod, const Taint& taint);
Taint cordon_taint();
Taint unreachable_taint();

/// Nothing if the node has plenty, or does not say.
std::optional<std::int64_t> allocatable(const Node& node, const std::string& resource);
std::int64_t request_of(const PodSpec& pod, const std::string& resource);

}  // namespace trawl::cluster
