#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/flags/model_flags.h"
#include "counterexamples/saved/saved_file.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

ExitCode run_replay(Invocation& invocation) {
  const verify::SavedTrace saved = counterexamples::read_saved_trace(invocation.paths.front());
  if (invocation.paths.size() > 1) {
    invocation.request.source = model::read_source(invocation.paths.back());
  }
  check_trace_paths(invocation.traces, invocation.paths);
  const verify::ReplayReport report = verify::replay(saved, invocation.request);
  const ExitCode status = print_report(reports::replay_report(report), invocation.format);
  write_traces(invocation.traces,
               {.model = report.model, .variant = report.variant, .properties = {report.property}});
  return status;
}

}  // namespace

CommandBody declare_replay(Flags& flags) {
  const ModelCommand command(flags);
  command.add_path("TRACE", Flags::Need::Required, "A .json file from --trace");
  command.add_path("MODEL", Flags::Need::Optional, "A .trawl file; by default the model inside the trace");
  command.add_traces();
  return command.running(run_replay);
}

}  // namespace trawl::cli
