// Spells a model with modules and settings, in ways that must not change what it means.
#pragma once

#include <cstdint>

#include "tests/differential/harness/generator/draft.h"

namespace harness {

/// Some layer gives `value`, and those under it give others. None of those is negative.
Setting random_setting(Random& random, std::int64_t value, bool is_parameter);

/// Moves components into modules, whose parameters then stand for some of their numbers. Call it last, since
/// code that is copied out of a component could not see them.
void wrap_components(Draft& draft);

}  // namespace harness
