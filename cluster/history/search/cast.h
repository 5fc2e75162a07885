// Sorts the instances of a script's model by what they can do for an event.
#pragma once

#include "cluster/history/script/script.h"
#include "model/ir/program.h"

namespace trawl::cluster::history {

using Instances = std::vector<ir::InstanceId>;

/// Each list is in the order in which to try them.
struct PodCast {
  Instances decisions;
  Instances bindings;
  /// The kubelet's, and the node lifecycle controller's.
  Instances reports;
  Instances evictions;
  /// The kubelet's steps that start it, that end it of its own accord, and that see it off.
  Instances starts;
  Instances exits;
  Instances stops;
};

struct Cast {
  /// The workload's controllers with their caches and faults, and the acts of its users.
  Instances controllers;
  /// Those of them that take a first list.
  Instances first_lists;
  /// Changes that the history could not show.
  Instances guesses;
  /// By pod, and by event.
  std::vector<PodCast> pods;
  Instances plays;
  Instances by_hand;
  /// Where the set of shown events lies in a state.
  std::size_t shown_offset = 0;
};

Cast cast_of(const ir::Program& program, const Script& script);

}  // namespace trawl::cluster::history
