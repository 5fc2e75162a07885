#include "cli/command_line.h"

#include <fmt/format.h>

#include "cli/manifests/flags.h"
#include "cli/model_flags.h"
#include "cli/terminal.h"
#include "model/diagnostic.h"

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
  };
}

}  // namespace

ExitCode run(int argc, char** argv) {
  try {
    return parse_and_run(all_commands(), argc, argv);
  } catch (const model::InputError& error) {
    print_error(error.what());
    return ExitCode::BadInput;
  } catch (const OutputError& error) {
    print_error(fmt::format("trawl: error: {}\n", error.what()));
    return ExitCode::BadInput;
  } catch (const std::bad_alloc&) {
    print_error("trawl: incomplete: out of memory\n");
    return ExitCode::Incomplete;
  } catch (const std::exception& error) {
    print_error(fmt::format(
        "trawl: internal error: {}\nThis is a bug in Trawl, not a finding about the model.\n", error.what()));
    return ExitCode::InternalError;
  }
}

}  // namespace trawl::cli
