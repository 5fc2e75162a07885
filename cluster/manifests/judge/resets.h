// The rule `scale-reset`, which needs no model: an apply writes `spec.replicas` whatever an autoscaler chose.
#pragma once

#include <vector>

#include "cluster/manifests/judge/judge.h"

namespace trawl::cluster {

/// Adds its finding; and one of `below-minimum`, if the reset alone breaks that rule and nothing else has.
void judge_reset(const Group& group, std::size_t member, const Cluster& cluster,
                 const std::vector<scenarios::Rule>& rules, Judgement& judgement);

}  // namespace trawl::cluster
