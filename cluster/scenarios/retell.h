// Turns the trace of a generated model into one in the words of kubectl, with real names.
#pragma once

#include <vector>

#include "cluster/scenarios/model_text.h"

namespace trawl::cluster::scenarios {

struct Retelling {
  /// A failure, with all but `is_always`.
  Decision decision;
  Start start;
};

Retelling retell(const counterexamples::Trace& trace, const Scope& scope, const Names& names, Rule rule,
                 const std::vector<NamedCause>& obstacles);

}  // namespace trawl::cluster::scenarios
