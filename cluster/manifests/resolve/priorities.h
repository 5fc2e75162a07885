// What priority each workload's pods get, and whether they preempt.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

/// A class that is not in the input is guessed, where pods of different classes can be in each other's way.
void resolve_priorities(const std::vector<PriorityClass>& classes, Group& all, Guesses& guesses);

}  // namespace trawl::cluster
