// The library lives in the binary, and an editor needs files. They are written to the user's cache on demand.
#pragma once

#include <optional>
#include <string>

#include "support/source.h"

namespace trawl::lsp {

/// The path of a read-only file that holds this part of the library. Throws InputError if none can be made.
std::string library_copy(const Source& part);

/// What the library calls the file at `path`, if that is such a copy.
std::optional<std::string> library_name_of(const std::string& path);

}  // namespace trawl::lsp
