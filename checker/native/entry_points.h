// Generates the code that expands a state and evaluates a property.
#pragma once

#include <string>

#include "checker/native/plan.h"

namespace trawl::checker {

/// The whole module, in LLVM's assembly language. It exports the functions of a NativeCode as `expand` or
/// `steps`, `tick`, and `evaluateN` for each of the plan's conditions.
std::string emit_module(const ir::Program& program, const Plan& plan);

}  // namespace trawl::checker
