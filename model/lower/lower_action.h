// From actions and `init` to the IR's guarded steps.
#pragma once

#include "model/lower/context.h"

namespace trawl::lower {

/// Appends the action to the program, with its frame if it yields and the outcomes of its fair choices.
void lower_action(ProgramContext& context, const typed::Action& action);
ir::FunctionId lower_init(ProgramContext& context);
/// Throws InputError if they have too many bindings.
ir::Parameters describe_parameters(const std::vector<const typed::Local*>& parameters, Span span);

}  // namespace trawl::lower
