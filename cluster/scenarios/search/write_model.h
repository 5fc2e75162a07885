// Writes the settings and tables with which the modules of ../models/ play out a scope of one size. They hold
// no user's name, so equal scopes give equal texts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// One healthy state, and the node that is drained or lost in it. Nodes are positions in `Scope::nodes`.
struct Start {
  /// For each pod, workload by workload.
  Indices nodes;
  std::optional<std::size_t> victim;
};

struct ScenarioModel {
  std::string text;
  /// The one that stands for the rule.
  std::string property;
  /// A `reachable` that holds if the scenario has a start. Empty if the model cannot tell.
  std::string start_property;
  /// By their numbers in the model.
  std::vector<Blockage> obstacles;
};

/// Every run, from any start or from one. With `is_paced`, steps whose order no rule observes have one order.
ScenarioModel write_search(const ModelScope& scope, bool is_paced, const Start* start = nullptr);
/// Its property holds if every run from the start breaks the rule.
ScenarioModel write_search_for_escape(const ModelScope& scope, bool is_paced, const Start& start);
/// A few runs.
ScenarioModel write_runs(const ModelScope& scope);

/// How many pods a search must have room for.
Count pod_room(const ModelScope& scope);

/// The model with the modules that it imports written out, so that it can be checked anywhere.
std::string self_contained(const std::string& text);

}  // namespace trawl::cluster::scenarios
