#pragma once

#include <string_view>

namespace trawl::cluster::history {

/// The part of a script's model that is the same for all. The search knows its actions, and `shown`, by name.
extern const std::string_view witness_text;

}  // namespace trawl::cluster::history
