// Whether some node must have room for one more pod, however the other pods are placed.
#pragma once

#include <array>
#include <vector>

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// The pods of another workload that may hold a node while all is at rest.
struct Neighbour {
  std::size_t workload = 0;
  Count pods = 0;
};

/// To close a node to a pod has a cost, and each other pod can pay only so much of it. If the nodes cost more
/// than all pods can pay, one is open. There are two such currencies, and either will do:
/// - places for the pod, of which another takes its own request, rounded up. It is exact for equal pods;
/// - the share of a node that must be filled, which is tighter where many small pods meet a large one.
class Room {
 public:
  /// For the pods of `workload` on `nodes`. A DaemonSet among the neighbours has a pod on each of its nodes.
  Room(const ModelScope& scope, std::size_t workload, const Indices& nodes,
       const std::vector<Neighbour>& neighbours);

  /// Whether it fits there beside the DaemonSets' pods.
  [[nodiscard]] bool fits_alone(std::size_t node) const { return currencies_[0].costs[node] > 0; }
  /// Whether one of the nodes has room, whichever `closed` of them are not to be had, with `own` pods of the
  /// same workload among them.
  [[nodiscard]] bool is_left(const Indices& nodes, Count closed, Count own) const;

 private:
  struct Currency {
    /// For each of the problem's nodes.
    std::vector<long double> costs;
    long double paid_by_neighbours = 0;
    long double paid_by_own = 0;
  };

  std::array<Currency, 2> currencies_;
};

}  // namespace trawl::cluster::scenarios
