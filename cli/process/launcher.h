// This process as one of the ranks that `mpirun` has started. Without a launcher, none of it changes
// anything.
#pragma once

#include <string>
#include <string_view>

#include "cli/flags/exit_code.h"

namespace trawl::cli {

struct Invocation;

/// How a command ended, and the message that is still to be printed.
struct ExitStatus {
  ExitCode status = ExitCode::Success;
  std::string error;
};

/// Call it first, with the first argument. Throws InputError, as for a command that ranks cannot share.
void join_launch(std::string_view command);

/// Splits the search among the ranks. Throws InputError for a flag that rules that out.
void share_with_ranks(Invocation& invocation);

/// Whether this is the process that prints the report and writes the files.
bool is_reporter();

/// Call it last, whatever has happened. It prints one error for all ranks, and gives all the same status.
ExitCode finish(const ExitStatus& ending);

}  // namespace trawl::cli
