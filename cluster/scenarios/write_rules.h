// Writes the rules as properties of a model, and the notes from which its traces are retold.
#pragma once

#include <vector>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

/// Whether one moment breaks the rule, rather than a wait that never ends.
bool is_momentary(Rule rule);

void write_rules(ModelText& model, const std::vector<Rule>& rules);
void write_always_fails(ModelText& model, Rule rule);
void write_trace_notes(ModelText& model);

}  // namespace trawl::cluster::scenarios
