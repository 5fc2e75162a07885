// Questions about a program's symbolic values that need no search.
//
// Those that consult the assumptions throw InputError if they contradict each other, and Undecidable if the
// solver gives up.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "checker/interface/results.h"
#include "checker/symbolic/values/undecidable.h"
#include "model/ir/program.h"

namespace trawl::checker::symbolic {

/// Every assignment that satisfies the assumptions, ascending; nothing if there are more than `cap`.
std::optional<std::vector<ir::Arguments>> list_assignments(const ir::Program& program, std::size_t cap);

/// Assignments within the ranges and assumptions, one for each seed from `first_seed` on. Bugs live at the
/// edges of what is allowed, so edges come up often.
std::vector<ir::Arguments> random_assignments(const ir::Program& program, std::uint64_t first_seed,
                                              std::size_t count);

/// A short formula that is true for each of `holding` and false for each of `failing`. Between them they
/// should have each assignment that satisfies the assumptions, and none may be in both.
Region region_of(const ir::Program& program, std::span<const ir::Arguments> holding,
                 std::span<const ir::Arguments> failing);

struct Disagreement {
  ir::Arguments values;
  /// If so, the condition is false there; if not, it is true.
  bool in_region = false;
};

/// The first assignment, within the ranges and assumptions, on which `region` and `condition` differ; nothing
/// if they are equivalent. `condition` is like `Assumption::condition`, and is false where it fails to
/// evaluate.
std::optional<Disagreement> find_disagreement(const ir::Program& program, const Region& region,
                                              ir::FunctionId condition);

}  // namespace trawl::checker::symbolic
