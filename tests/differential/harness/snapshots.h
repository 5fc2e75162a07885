#pragma once

#include "tests/differential/harness/generator/draft.h"
#include "tests/differential/harness/naive/graph.h"

namespace harness {

/// A property about a few values that occur together in `graph`, but seldom. Only some orders of steps lead
/// there, so its verdict shows whether a reduction has lost them.
Property rare_snapshot(Draft& draft, const naive::Graph& graph);

}  // namespace harness
