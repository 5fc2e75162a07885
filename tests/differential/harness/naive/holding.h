// Which locals are live, and so which identities are held.
//
// Both functions expect every task of a thread to be waiting for a child.
#pragma once

#include <vector>

#include "tests/differential/harness/naive/state.h"

namespace harness::naive {

void forget_dead_locals(Thread& thread);

/// The identities of `type` that neither `state` nor the running thread holds.
Values free_identities(const Model& model, const State& state, const Thread& running, const Type& type);

}  // namespace harness::naive
