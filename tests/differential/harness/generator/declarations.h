#pragma once

#include "tests/differential/harness/generator/draft.h"

namespace harness {

/// Draws a style, and declares types, constants, symbolic values, faults, components and variables.
Draft declare(Random& random, Profile profile);

/// A type for a variable, a parameter or a result. It has a default.
TypePtr random_type(Draft& draft, int depth);

}  // namespace harness
