// How much workloads may ask of a limit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

/// Sums amounts that may overflow any integer.
class Demand {
 public:
  void add(std::int64_t replicas, std::int64_t each) { steady_ += static_cast<long double>(replicas) * each; }

  /// With every workload at its largest, and a terminating pod beside each of its pods.
  [[nodiscard]] long double peak() const { return 2 * steady_; }

 private:
  long double steady_ = 0;
};

bool may_run_on(const Member& member, const Node& node);
std::size_t usable_nodes(const Member& member, const Cluster& cluster);
std::int64_t most_pods(const Member& member, const Cluster& cluster);

}  // namespace trawl::cluster
