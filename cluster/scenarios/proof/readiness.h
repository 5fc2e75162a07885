// How many of a workload's pods stay ready, as far as its pace, its budget and its placement tell.
#pragma once

#include <optional>

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// How many ready pods of the subject its budget keeps when it has `size` or more. Nothing if it lets none
/// go.
std::optional<Count> kept_by_budget(const ModelScope& scope, int size);

/// Whether the subject never has fewer ready than the rule wants, if nothing preempts it. False says nothing.
bool keeps_enough_ready(const ModelScope& scope);

/// Whether, starting from no pods, its controller makes as many as its pods need to become ready.
bool can_gather_peers(const ModelScope& scope, std::size_t index);
/// Whether from a healthy start so many of its pods keep running that none waits for peers.
bool keeps_its_peers(const ModelScope& scope, std::size_t index);

}  // namespace trawl::cluster::scenarios
