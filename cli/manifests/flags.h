#pragma once

#include "cli/flags/flags.h"

namespace trawl::cli {

Run declare_manifests(Flags& flags);

}  // namespace trawl::cli
