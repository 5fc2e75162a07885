// Says why a rule fails, in plain words, and which field is to blame.
#pragma once

#include <cstddef>
#include <string>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/tables.h"

namespace trawl::cluster {

/// A rule that fails for one member of a group.
struct Failure {
  const Group& group;
  const Cluster& cluster;
  const TabulatedGroup& tables;
  std::size_t member = 0;
  scenarios::Rule rule = scenarios::Rule::NeverReady;
  const scenarios::Decision& decision;

  [[nodiscard]] const Member& sufferer() const { return group.members[member]; }
  [[nodiscard]] const Workload& workload() const { return sufferer().workload; }
  /// Whether its own pods are being replaced.
  [[nodiscard]] bool is_rollout() const;
};

struct Blame {
  std::string message;
  Place place;
};

Blame blame(const Failure& failure);

}  // namespace trawl::cluster
