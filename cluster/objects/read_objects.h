#pragma once

#include <string>
#include <vector>

#include "cluster/objects/objects.h"
#include "support/source.h"

namespace trawl::cluster {

/// As `read_objects(paths)`, and adds the text of each file to `sources`. Objects that name no namespace join
/// `name_space`, or else the one that the rest name.
Objects read_objects(const std::vector<std::string>& paths, const std::optional<std::string>& name_space,
                     std::vector<SourcePtr>& sources);

}  // namespace trawl::cluster
