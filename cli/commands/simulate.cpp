#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/flags/model_flags.h"
#include "cli/process/progress_line.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

ExitCode run_simulate(Invocation& invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  check_trace_paths(invocation.traces, invocation.paths);
  const verify::CheckReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::simulate(request, invocation.simulation);
  }();
  const ExitCode status = print_report(reports::check_report(report), invocation.format);
  write_traces(invocation.traces, report);
  return status;
}

}  // namespace

CommandBody declare_simulate(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  command.add_traces();
  command.add_simulation();
  return command.running(run_simulate);
}

}  // namespace trawl::cli
