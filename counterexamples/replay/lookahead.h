// Where runs can still go from one state, found by a small search of its own on the interpreter.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {

// These two give nothing if it would take too many states to tell.

/// Whether `state` is quiescent, or lies between rounds and every undisturbed run from it can come back.
std::optional<bool> is_at_rest(Stepper& stepper, const Bits& state);
/// Whether `state` breaks a built-in property.
std::optional<bool> is_trapped(Stepper& stepper, const ir::Property& property, const Bits& state);

/// Adds a loop to `path`, which ends in the trapped `state`, to show what goes on there; if a short one is
/// found.
void add_trapped_loop(Stepper& stepper, const ir::Property& property, Bits state, ir::Path& path);

using ActionNames = std::set<std::string>;

/// Which of `suspects` can go on for ever from one of `states` with no help from other actions: each that can
/// do so alone or, if none can, one group that needs all its members.
std::vector<ActionNames> restless_groups(Stepper& stepper, const ActionNames& suspects,
                                         std::span<const Bits> states);

}  // namespace trawl::counterexamples
