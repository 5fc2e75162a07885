// Runs the command that the arguments name, and turns whatever goes wrong into a message and an exit status.
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "checker/distributed/ranks.h"
#include "checker/native/compilation.h"
#include "cli/commands/commands.h"
#include "cli/process/launcher.h"
#include "cli/process/resource_errors.h"
#include "support/diagnostic.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

ExitStatus run(int argc, char** argv) {
  try {
    join_launch(argc > 1 ? argv[1] : "");
    const ExitCode status = parse_and_run(all_commands(), argc, argv);
    require_output_written();
    return {status};
  } catch (const InputError& error) {
    return {ExitCode::BadInput, error.what()};
  } catch (const OutputError& error) {
    return {ExitCode::BadInput, fmt::format("trawl: error: {}\n", error.what())};
  } catch (const checker::RankLeft&) {
    // The rank that left has the reason.
    return {ExitCode::InternalError};
  } catch (const std::exception& error) {
    if (const char* message = resource_error_message(error)) {
      return {ExitCode::Incomplete, message};
    }
    return {ExitCode::InternalError,
            fmt::format("trawl: internal error: {}\nThis is a bug in Trawl, not a finding about the model.\n",
                        error.what())};
  }
}

}  // namespace
}  // namespace trawl::cli

int main(int argc, char** argv) {
  trawl::cli::catch_resource_errors();
  const int status = static_cast<int>(finish(trawl::cli::run(argc, argv)));
  // An ordinary exit would wait for native code that nothing needs any more.
  if (trawl::checker::compiler_is_running()) {
    std::cout.flush();
    std::fflush(nullptr);
    std::quick_exit(status);
  }
  return status;
}
