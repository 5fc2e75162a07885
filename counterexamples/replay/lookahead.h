// Where runs can still go from one state, found by a small search of its own on the interpreter.
#pragma once

#include <optional>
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

/// The names of the actions that are neither optional, the library's, nor those that the `stops` property is
/// about, and that can go on for ever by themselves from one of `states`.
std::vector<std::string> restless_actions(Stepper& stepper, const ir::Property& stops,
                                          std::span<const Bits> states);

}  // namespace trawl::counterexamples
