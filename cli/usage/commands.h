#pragma once

#include "cli/flags/flags.h"

namespace trawl::cli {

Run declare_completion(Flags& flags);
Run declare_man(Flags& flags);

}  // namespace trawl::cli
