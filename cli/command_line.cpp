#include "cli/command_line.h"

#include <fmt/format.h>

#include "checker/distributed/ranks.h"
#include "cli/conform/command.h"
#include "cli/editing/commands.h"
#include "cli/flags/model_flags.h"
#include "cli/manifests/flags.h"
#include "cli/process/exhaustion.h"
#include "cli/process/launcher.h"
#include "cli/usage/commands.h"
#include "support/diagnostic.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

std::vector<Command> all_commands() {
  return {
      {"check", "Explore a model exhaustively and decide its properties", declare_check},
      {"test", "Check every variant of every model against its expectations", declare_test},
      {"review", "Compare variants, or two files: what is fixed, and what is broken", declare_review},
      {"explain", "Find the fewest faults under which each property fails", declare_explain},
      {"solve", "Find the symbolic values under which each property holds", declare_solve},
      {"replay", "Run a saved trace again, on the same or a changed model", declare_replay},
      {"simulate", "Take random runs of a model that is too large to exhaust", declare_simulate},
      {"manifests", "Check Kubernetes YAML or JSON, with no model to write", declare_manifests},
      {"conform", "Find a run of the library that explains what a cluster recorded", declare_conform},
      {"new", "Write a working model of an operator, to start from", declare_new},
      {"fmt", "Give models the standard layout", declare_fmt},
      {"lsp", "Serve an editor on standard input and output", declare_lsp},
      {"completion", "Print a script that completes commands and flags in a shell", declare_completion},
      {"man", "Print the manual page", declare_man},
  };
}

Ending attempt(const Run& work) {
  try {
    return {work()};
  } catch (const model::InputError& error) {
    return {ExitCode::BadInput, error.what()};
  } catch (const OutputError& error) {
    return {ExitCode::BadInput, fmt::format("trawl: error: {}\n", error.what())};
  } catch (const checker::RankLeft&) {
    // The rank that left has the reason.
    return {ExitCode::InternalError};
  } catch (const std::exception& error) {
    if (const char* message = shortage_behind(error)) {
      return {ExitCode::Incomplete, message};
    }
    return {ExitCode::InternalError,
            fmt::format("trawl: internal error: {}\nThis is a bug in Trawl, not a finding about the model.\n",
                        error.what())};
  }
}

}  // namespace

ExitCode run(int argc, char** argv) {
  prepare_for_shortages();
  return finish(attempt([&] {
    join_launch(argc > 1 ? argv[1] : "");
    const ExitCode status = parse_and_run(all_commands(), argc, argv);
    require_output_written();
    return status;
  }));
}

}  // namespace trawl::cli
