// Writes the Trawl model of a scope. It holds no user's name, so equal scopes give equal texts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

inline constexpr int largest_small_size = 6;

struct ScenarioModel {
  std::string text;
  std::vector<NamedCause> obstacles;
};

/// It has a property for each of `rules`, and outside Apply the `reachable` property `healthy`.
ScenarioModel write_model(const Scope& scope, const std::vector<Rule>& rules);

/// Its properties hold if `start` is healthy, and every schedule from it breaks the rule.
ScenarioModel write_model_from(const Scope& scope, Rule rule, const Start& start);

/// As `write_model`, from one start.
ScenarioModel write_example_from(const Scope& scope, Rule rule, const Start& start);

std::string property_name(Rule rule);

/// How many pods the model must have room for.
std::int64_t pod_room(const Scope& scope);

/// Whether ReplicaSets go one pod at a time, since choosing a batch of victims among so many costs too much.
bool is_large(const Scope& scope);

}  // namespace trawl::cluster::scenarios
