// The nodes whose value depends on their operands alone.
#pragma once

#include <optional>

#include "tests/differential/harness/naive/state.h"

namespace harness::naive {

/// Nothing, for a model error.
std::optional<Value> compute(const Node& node, Values operands);

}  // namespace harness::naive
