// Refusals, by the ways of searching that do not cover every model. Each throws InputError if it applies.
// `way` is the subject of the message: "--checkpoint", say.
#pragma once

#include <functional>
#include <string_view>

#include "model/ir/program.h"

namespace trawl::checker {

void refuse_constraints(const ir::Program& program, std::string_view way);

/// `kind` names the properties that `is_refused` picks.
void refuse_properties(const ir::Program& program, std::string_view way, std::string_view kind,
                       const std::function<bool(const ir::Property&)>& is_refused);

}  // namespace trawl::checker
