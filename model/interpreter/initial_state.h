// What every engine demands of the states that `init` gives.
#pragma once

#include "model/ir/program.h"

namespace trawl::model {

/// Throws InputError if `state`, an outcome of `init`, leaves a symmetric variable unassigned.
void require_assigned(const ir::Program& program, const Word* state);

/// Throws the InputError for a model in which every path of `init` is dropped.
[[noreturn]] void reject_missing_initial_state(const ir::Program& program);

}  // namespace trawl::model
