#pragma once

#include "model/limits.h"
#include "support/files.h"

namespace trawl::model {

inline constexpr SizeLimit largest_model = {limits::source_bytes, "a model"};

}  // namespace trawl::model
