#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/process/progress_line.h"
#include "support/terminal.h"

namespace trawl::cli {

ExitCode run_simulate(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  check_trace_paths(invocation.traces, invocation.paths.front());
  const verify::CheckReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::simulate(request, invocation.simulation);
  }();
  print_result(check_report(report, invocation.format));
  write_traces(invocation.traces, report);
  return exit_code_of(report.verdict);
}

}  // namespace trawl::cli
