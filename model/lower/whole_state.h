// The functions that go over the whole state. They are defined once every variable is laid out.
#pragma once

#include "model/lower/context.h"

namespace trawl::lower {

/// Adds to `held` each identity or rank of `type` that the value holds.
void mark_held(Builder& builder, const Type* type, Lvalue held, const Datum& value, const Type* value_type);

/// Defines what `ProgramContext::held_set`, `restart_function` and `renumber_function` reserved.
void define_whole_state_functions(ProgramContext& context);

/// Lists the timers, decides how time passes, and under ticks adds the clock.
void add_time(ProgramContext& context);

}  // namespace trawl::lower
