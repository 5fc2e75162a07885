// What a rollout's pace and a budget come to at given sizes. Proofs and models both take them from here.
#pragma once

#include <optional>

#include "cluster/scenarios/question/question.h"

namespace trawl::cluster::scenarios {

/// How many pods a rollout may add, and how many it may take down, before it waits. Neither falls as the size
/// grows, and nor does the size less `unavailable`.
struct Pace {
  Count surge = 0;
  Count unavailable = 0;
};

Pace pace_of(const Workload& workload, int size);

/// The most old pods that are left when a rollout is at rest with `ready` new ones, and waits for another.
Count old_pods_at_rest(const Workload& workload, int size, Count ready);

/// The budgets that select the workload's pods, ascending.
Indices budgets_over(const Problem& problem, std::size_t workload);

/// Whether its controller tells a budget how many pods to expect, and replaces those that are evicted.
bool has_scale(const Workload& workload);

/// How many pods the budget wants healthy, where `sizes` has one for each workload. Nothing if it needs a
/// scale that some of its pods lack, for then it refuses every eviction. One more replica adds one at most.
std::optional<Count> desired_healthy(const Problem& problem, const Budget& budget,
                                     const std::vector<int>& sizes);

/// The same for the pods of one workload: 0 with no budget, and nothing under several.
std::optional<Count> desired_healthy(const Problem& problem, std::size_t workload,
                                     const std::vector<int>& sizes);

}  // namespace trawl::cluster::scenarios
