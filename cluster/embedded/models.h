// The .trawl files under cluster/, which are built into the program.
#pragma once

#include <vector>

#include "support/source.h"

namespace trawl::cluster {

/// For `Settings::imports`. Their paths start below cluster/, as "placement/filters.trawl" does, so a model
/// that imports them must have a path with no folder.
const std::vector<SourcePtr>& model_files();

}  // namespace trawl::cluster
