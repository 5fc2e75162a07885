// Every state and step of a model under one assignment, found breadth first with no reduction.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "tests/differential/harness/naive/machine.h"

namespace harness::naive {

/// What fairness can be owed to: an instance, by its number, or one of those that Graph adds.
using Duty = std::size_t;

struct Edge {
  std::size_t to = 0;
  /// An instance, or the clock.
  Duty actor = 0;
  /// Whether it is the first step of an action.
  bool starts = false;
  /// Whether it injects a fault or starts an optional action.
  bool disturbs = false;
  /// The outcomes of `fair choose` that it does justice to.
  std::vector<Duty> picks;
};

struct Vertex {
  State state;
  std::size_t depth = 0;
  /// With the steps that change nothing.
  std::vector<Edge> edges;
  std::set<Duty> owed;
  /// What is still owed if cuts and errors make nobody ready.
  std::set<Duty> firmly_owed;
  bool quiescent = false;
  /// Whether some instances are owed, and all are periodic ones that have not started.
  bool between_rounds = false;
  bool timer_runs = false;
  bool urgent_is_ready = false;
  /// Whether some path is cut or fails.
  bool ends_early = false;
  /// Whether one does that is no disturbance, or time waits for a disturbance.
  bool undisturbed_runs_may_end = false;
};

/// The number of steps of the shortest run that does something, if any does.
using Shortest = std::optional<std::size_t>;

void shorten(Shortest& shortest, Shortest candidate);

struct Graph {
  World world;
  std::vector<Instance> instances;
  /// The initial ones come first, and depths never fall.
  std::vector<Vertex> vertices;
  /// The outcomes of `fair choose` that some instance can pick. Their duties come last.
  std::size_t pick_count = 0;
  std::set<std::size_t> faults_injected;
  bool has_cut = false;
  bool has_unallowed_cut = false;
  /// In `init` or an action.
  Shortest error;

  [[nodiscard]] Duty clock() const { return instances.size(); }
  /// Owed while unstarted optional urgent instances alone hold time back.
  [[nodiscard]] Duty release_of_time() const { return instances.size() + 1; }
  [[nodiscard]] Duty first_pick() const { return instances.size() + 2; }
  [[nodiscard]] bool is_strong(Duty duty) const;
  [[nodiscard]] bool is_urgent(Duty duty) const;
};

/// One graph for each assignment that satisfies the assumptions. There are none if the model is no valid
/// input, or is too large: over `state_limit` states in all, or ten times as many paths. The model must
/// outlive them.
std::vector<Graph> explore(const Model& model, std::size_t state_limit);

}  // namespace harness::naive
