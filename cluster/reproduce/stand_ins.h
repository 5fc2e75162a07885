// The objects that a script creates. They are written afresh from what Trawl models, and never copied, so
// none of the input's images, commands, secrets, privileges or disks reaches the cluster.
#pragma once

#include <string>
#include <vector>

#include "cluster/reproduce/stage.h"

namespace trawl::cluster::reproduce {

/// Lists in JSON, in which the script replaces @run@, @hosts@, @favourites@, @class@ and @image@.
struct StandIns {
  /// Namespaces, quotas and what is cluster-wide.
  std::string surroundings;
  std::string workloads;
  /// One for each step of a change.
  std::vector<std::string> steps;
};

StandIns stand_ins_for(const Stage& stage);

/// What kubectl calls the workload's stand-in: "deployment/web".
std::string stand_in_name(const Workload& workload);

}  // namespace trawl::cluster::reproduce
