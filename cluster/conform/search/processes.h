// Sorts the instances of a timeline's model by what they can do for an event.
#pragma once

#include "cluster/conform/timeline/timeline.h"
#include "model/ir/program.h"

namespace trawl::cluster::conform {

using Instances = std::vector<ir::InstanceId>;

/// Each list is in the order in which to try them.
struct PodProcesses {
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

/// Whose step an action is.
enum class Performer : std::uint8_t {
  Controller,
  Scheduler,
  Kubelet,
  NodeController,
  TaintManager,
  ApiServer,
  /// The witness itself, which plays users and whatever else the history gives.
  Witness,
};

Performer performer_of(const ir::Action& action);
/// One of the witness's own.
const ir::Variable& variable_named(const ir::Program& program, std::string_view name);

struct Processes {
  /// The workload's controllers with their caches and faults, and the acts of its users.
  Instances controllers;
  /// Those of them that take a first list.
  Instances first_lists;
  /// Changes that the history could not show.
  Instances guesses;
  std::vector<PodProcesses> pods;
  /// By event: the ways to take it as given, and those that need an excuse, in the order in which to try
  /// them.
  std::vector<Instances> plays;
  std::vector<Instances> excuses;
  /// Where the set of shown events lies in a state.
  std::size_t shown_offset = 0;
};

Processes processes_of(const ir::Program& program, const Timeline& timeline);

}  // namespace trawl::cluster::conform
