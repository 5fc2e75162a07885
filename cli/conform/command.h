#pragma once

#include "cli/flags/flags.h"

namespace trawl::cli {

Run declare_conform(Flags& flags);

}  // namespace trawl::cli
