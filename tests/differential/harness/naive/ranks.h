// The values of an ordered type. A model has at most one such type, and 0 is its default.
#pragma once

#include "tests/differential/harness/naive/state.h"

namespace harness::naive {

/// A value above all that `state` and the running thread hold, or nothing if there is no room. Room below
/// the highest is gained only by renumbering.
Values next_rank(const Model& model, State state, Thread running, const Type& type);

/// Numbers the values that are held from 1, in order.
void renumber_ranks(const Model& model, State& state);

}  // namespace harness::naive
