#pragma once

#include "cli/flags/exit_code.h"

namespace trawl::cli {

/// Reads the flags, runs the command, and reports whatever goes wrong.
ExitCode run(int argc, char** argv);

}  // namespace trawl::cli
