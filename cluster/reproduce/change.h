// The scenarios in which a script applies objects over earlier ones.
#pragma once

#include "cluster/reproduce/stage.h"

namespace trawl::cluster::reproduce {

/// Starts the stage from the old release, whose quotas are given, and lists the steps to the new one.
void stage_change(Stage& stage, const Objects& old, const std::vector<const Quota*>& old_quotas);

/// The workload is scaled to one pod more than an apply leaves it, and then applied.
void stage_reset(Stage& stage);

}  // namespace trawl::cluster::reproduce
