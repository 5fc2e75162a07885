// How much workloads may ask of a limit.
//
// A limit is ample if it holds every workload at its largest, and one rollout's extra pods besides. Pods that
// are terminating in a drain can exceed that, but only delay their replacements.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cluster/manifests/group.h"
#include "cluster/manifests/nodes.h"

namespace trawl::cluster {

/// Sums amounts that may overflow any integer.
class Demand {
 public:
  void add(const Member& member, std::int64_t replicas, std::int64_t each);

  /// Few workloads are cheap to search together, so for them even a delay is kept.
  [[nodiscard]] long double peak() const { return steady_ + (has_many_users() ? surge_ : overlap_); }
  [[nodiscard]] long double steady() const { return steady_; }
  [[nodiscard]] bool has_many_users() const { return users_ > few; }

 private:
  static constexpr int few = 2;
  long double steady_ = 0;
  long double overlap_ = 0;
  long double surge_ = 0;
  int users_ = 0;
};

bool may_run_on(const Member& member, const Node& node);
std::size_t usable_nodes(const Member& member, const Cluster& cluster);
std::int64_t most_pods(const Member& member, const Cluster& cluster);

}  // namespace trawl::cluster
