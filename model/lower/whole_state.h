// The functions that go over the whole state. They are defined once every variable is laid out.
#pragma once

#include "model/lower/context.h"

namespace trawl::lower {

/// Adds to `held` each identity or rank of `type` that the value holds.
void mark_held(Builder& builder, const Type* type, Place held, const Datum& value, const Type* value_type);

/// Defines what `Context::held_set`, `restart_function` and `renumber_function` reserved.
void define_whole_state_functions(Context& context);

/// Lists the timers, decides how time passes, and under ticks adds the clock.
void add_time(Context& context);

}  // namespace trawl::lower
