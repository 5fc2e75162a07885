#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/ir/program.h"

namespace trawl::checker::symbolic {

/// Assignments within the ranges and assumptions, one for each seed from `first_seed` on. Bugs live at the
/// edges of what is allowed, so edges come up often. Throws as the functions of assignments.h do.
std::vector<ir::Arguments> random_assignments(const ir::Program& program, std::uint64_t first_seed,
                                              std::size_t count);

}  // namespace trawl::checker::symbolic
