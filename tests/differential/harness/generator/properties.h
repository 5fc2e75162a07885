#pragma once

#include "tests/differential/harness/generator/draft.h"

namespace harness {

/// A kind of property that suits the draft's profile.
Claim random_claim(Draft& draft);

/// It has no name yet.
Property random_property(Draft& draft, Claim claim);

}  // namespace harness
