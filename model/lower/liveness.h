// Which locals must be saved when an action pauses.
#pragma once

#include <vector>

#include "model/lower/builder.h"

namespace trawl::lower {

struct LiveLocals {
  std::vector<ir::Register> registers;
  std::vector<Lvalue> slots;
};

/// For each of `blocks`, the registers and the `slots` that some path from its start reads before it
/// overwrites them whole. `slots` are in rising order of address.
std::vector<LiveLocals> live_at(const ir::Function& function, const std::vector<Lvalue>& slots,
                                const std::vector<BlockId>& blocks);

}  // namespace trawl::lower
