// Reading a model's file.
#pragma once

#include "model/base/limits.h"
#include "support/files.h"
#include "support/source.h"

namespace trawl::model {

inline constexpr SizeLimit largest_model = {limits::source_bytes, "a model"};

/// Throws InputError when the file cannot be read or is too large.
inline SourcePtr read_source(const std::string& path) {
  return make_source(path, read_file(path, largest_model));
}

}  // namespace trawl::model
