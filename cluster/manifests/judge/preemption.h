// Priorities are not modelled. These say where they could change a verdict.
#pragma once

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/judge/blame.h"

namespace trawl::cluster {

/// Whether its priority could settle a contest for a node.
bool may_preempt(const Group& group, const Member& member);

/// Whether the failure needs pods of another priority to stand in the way, so that to report it is to guess.
bool preemption_may_mend(const Failure& failure, const scenarios::Decider& decider);

}  // namespace trawl::cluster
