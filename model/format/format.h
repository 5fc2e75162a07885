// The formatter behind `trawl fmt`.
#pragma once

#include <string>

namespace trawl::format {

/// A model in the standard layout. Only white space changes: the author's line breaks, the kind of line
/// ending and any byte order mark are kept. Throws InputError, which calls it `path`, if it does not parse.
std::string formatted(const std::string& path, const std::string& text);

}  // namespace trawl::format
