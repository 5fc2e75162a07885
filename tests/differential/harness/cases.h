// From a seed to a model that is worth checking.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/differential/harness/generator/draft.h"
#include "tests/differential/harness/naive/judge.h"

namespace harness {

Model generate(Profile profile, std::uint64_t seed);

/// What the naive checker says of each assignment; nothing if the model is too large, or no valid input.
/// The model must outlive the answers.
std::vector<naive::Answer> solve_naively(const Model& model);

}  // namespace harness
