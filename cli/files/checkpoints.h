// The file that `--checkpoint` names.
#pragma once

#include <memory>

#include "cli/flags/model_flags.h"

namespace trawl::cli {

/// Null without `--checkpoint`. Throws InputError.
std::unique_ptr<checker::Checkpoints> open_checkpoints(const Invocation& invocation,
                                                       const model::Model& model);

}  // namespace trawl::cli
