#pragma once

#include <memory>

#include "cli/commands/commands.h"
#include "cli/flags/flags.h"

namespace trawl::cli {

void add_checkpoint_flags(Flags& flags, CheckpointRequest& request);

/// Null without `--checkpoint`. Throws InputError.
std::unique_ptr<checker::Checkpoints> open_checkpoints(const Invocation& invocation,
                                                       const model::Model& model);

}  // namespace trawl::cli
