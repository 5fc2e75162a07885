// The bytes of a model as they are stored. Both functions throw InputError if it is unreadable or too large.
#pragma once

#include <cstdio>
#include <string>

namespace trawl::model {

std::string read_text(const std::string& path);
/// The rest of an open file, which messages call `path`.
std::string read_text(std::FILE* file, const std::string& path);

}  // namespace trawl::model
