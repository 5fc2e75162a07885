#pragma once

#include "checker/native/assembly.h"
#include "checker/native/plan.h"

namespace trawl::checker {

/// Translates the IR functions that a search can reach, and the constants that they read.
void emit_functions(Assembly& out, const ir::Program& program, const Plan& plan);

}  // namespace trawl::checker
