// The model of a timeline: an instance of models/witness.trawl, with its settings and tables. It holds no
// user's name.
#pragma once

#include <string>

#include "cluster/conform/timeline/timeline.h"

namespace trawl::cluster::conform {

/// What the names of the witness's members start with.
inline constexpr std::string_view witness_prefix = "Run.";

/// It imports `model_files`.
std::string write_model(const Timeline& timeline);

}  // namespace trawl::cluster::conform
