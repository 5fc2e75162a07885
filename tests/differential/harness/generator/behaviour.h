#pragma once

#include "tests/differential/harness/generator/draft.h"

namespace harness {

/// Writes the functions, `init` and the actions of a draft that has its declarations.
void write_behaviour(Draft& draft);

}  // namespace harness
