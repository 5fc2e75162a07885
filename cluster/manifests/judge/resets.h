// The rule `scale-reset`, which needs no model: an apply writes `spec.replicas` whatever an autoscaler chose.
#pragma once

#include "cluster/manifests/judge/judge.h"

namespace trawl::cluster {

/// Adds the finding of `scale-reset`; or of `below-minimum`, if the reset breaks that and nothing else has.
void judge_reset(const Group& group, std::size_t member, const Cluster& cluster, scenarios::Rule rule,
                 Judgement& judgement);

}  // namespace trawl::cluster
