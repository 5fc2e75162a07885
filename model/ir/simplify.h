// Passes that make functions smaller without changing their paths or their choices. They rely on a register
// that is written once being written on every path to its reads.
#pragma once

#include <optional>
#include <vector>

#include "model/ir/program.h"

namespace trawl::ir {

/// Puts constants in place of registers and decides the branches on them, but renumbers and deletes nothing.
/// Returns whether each register turned out to be constant.
std::vector<bool> fold_constants(Function& function);

/// Folds, drops dead code, merges blocks and renumbers.
void simplify(Function& function);

/// Keeps the functions that `roots` can reach, callees first, and works out their effects. Renumbers `roots`.
void link_functions(std::vector<Function>& functions, const std::vector<FunctionId*>& roots);

}  // namespace trawl::ir
