// The facts of a run, which models/facts.trawl records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/scenarios/question/problem.h"
#include "counterexamples/narrate/trace.h"

namespace trawl::cluster::scenarios {

enum class Actor : std::uint8_t {
  Nobody,
  User,
  OwningController,
  DeploymentController,
  CronJobController,
  Autoscaler,
  PodScheduler,
  NodeAgent,
  ApiServer,
  TaintController,
  NodeController,
  Partition,
};

enum class Verb : std::uint8_t {
  Numbers,
  Places,
  Begins,
  Creates,
  Binds,
  Starts,
  Completes,
  Rejects,
  Deletes,
  Evicts,
  Removes,
  Scales,
  Cordons,
  Uncordons,
  Disconnects,
  Taints,
  /// An app's new template; or in a change, the step in `to`.
  Applies,
  /// Of the pod for which room is made.
  Preempts,
  /// A pod runs, and is not ready.
  Withholds,
};

enum class ObjectKind : std::uint8_t { Pod, Node, Workload };

struct Fact {
  Actor who = Actor::Nobody;
  Verb verb = Verb::Begins;
  ObjectKind kind = ObjectKind::Workload;
  /// The model's name for a pod, which another may have once it is removed.
  std::string pod{};
  /// Positions in the scope's workloads and nodes.
  std::size_t app = 0;
  std::optional<std::size_t> node{};
  int revision = 0;
  std::optional<int> ordinal{};
  /// For Scales.
  int from = 0;
  int to = 0;
};

struct Run {
  std::vector<Fact> facts;
  /// The first fact that repeats for ever, or their number if the run stands still.
  std::optional<std::size_t> loop_start;
  /// At its end: the subject's ready pods, and the model's numbers for what is in the subject's way. First
  /// come those that are all that keeps a pod from some node.
  int available = 0;
  Indices obstacles;
};

Run read_run(const counterexamples::Trace& trace);

}  // namespace trawl::cluster::scenarios
