// The commands that write models rather than check them.
#pragma once

#include <string_view>

#include "cli/flags/flags.h"

namespace trawl::cli {

Run declare_fmt(Flags& flags);
Run declare_lsp(Flags& flags);
Run declare_new(Flags& flags);

/// The text of starter.trawl, which the build puts into the binary.
std::string_view starter_model();

}  // namespace trawl::cli
