#pragma once

#include <string_view>

namespace trawl::cluster::reproduce {

/// What every script ends with: the files of shell/, which the build joins.
extern const std::string_view shell_functions;

}  // namespace trawl::cluster::reproduce
