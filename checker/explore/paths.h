// Rebuilds runs from the kept levels, so that no state needs to remember where it came from.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "checker/explore/state_space.h"
#include "model/interpreter/interpreter.h"
#include "model/ir/path.h"

namespace trawl::checker {

/// A state of a space, and the level that holds it.
struct Destination {
  std::size_t depth = 0;
  ir::Bits state;
};

/// A run with actual identities.
struct Route {
  ir::Path path;
  /// Where it ends: its destination, renamed by `renaming`, which fixes the space's pins.
  ir::Bits state;
  Permutation renaming;
};

/// A shortest route to each destination, chosen by the contents of the states alone. It expands the levels
/// above the deepest once more, and no limit stops it, so ask for all destinations at once. Once
/// `interrupt`, which may be null, is set, it gives up and returns no routes.
std::vector<Route> routes_to(StateSpace& space, std::span<const Destination> destinations,
                             const std::atomic<bool>* interrupt = nullptr);

/// Says whether a path, given how it ended and the state that it left, is the one that is wanted.
using PathTest = std::function<bool(const model::Outcome&, const ir::Word* successor)>;

/// The first path of `instance` from `state` that passes `test`; there must be one. A guard that fails is a
/// path without choices. A step of the clock is one unit of `ir::time_passes`.
ir::Move find_move(const ir::Program& program, const ir::Word* state, ir::InstanceId instance,
                   const PathTest& test);
/// Likewise for the first path that ends Done in `successor`.
ir::Move find_move_to(const ir::Program& program, const ir::Word* state, ir::InstanceId instance,
                      const ir::Word* successor);

/// Adds `move`, merging time with the time before it unless a loop starts between them.
void append_move(ir::Path& path, ir::Move move);

}  // namespace trawl::checker
