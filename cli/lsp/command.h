#pragma once

#include "cli/flags.h"

namespace trawl::cli {

Run declare_lsp(Flags& flags);

}  // namespace trawl::cli
