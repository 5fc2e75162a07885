#pragma once

#include <string>
#include <vector>

#include "cluster/objects/objects.h"
#include "model/source.h"

namespace trawl::cluster {

/// As `read_objects(paths)`, and adds the text of each file to `sources`.
Objects read_objects(const std::vector<std::string>& paths, std::vector<model::SourcePtr>& sources);

}  // namespace trawl::cluster
