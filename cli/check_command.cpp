#include "cli/commands.h"
#include "cli/report_json.h"
#include "cli/report_text.h"
#include "cli/terminal.h"
#include "cli/trace_files.h"

namespace trawl::cli {

ExitCode run_check(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  check_trace_paths(invocation.traces, invocation.paths.front());
  const model::Model model = model::compile(request.source, request.settings, {request.time});
  if (invocation.graph) {
    write_state_graph(*invocation.graph, invocation.traces, request);
  }
  remove_old_traces(invocation.traces);
  const verify::CheckReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::check(request, model);
  }();
  print_result(invocation.format == Format::Json ? check_json(report)
               : request.search.regions          ? solve_text(report, output_colours())
                                                 : check_text(report, output_colours()));
  write_traces(invocation.traces, request, report);
  if (report.verdict == verify::Verdict::Unknown) {
    return ExitCode::Incomplete;
  }
  return report.verdict == verify::Verdict::Holds ? ExitCode::Success : ExitCode::Violation;
}

ExitCode run_solve(Invocation invocation) {
  invocation.request.search.regions = true;
  invocation.request.search.keep_going = true;
  return run_check(std::move(invocation));
}

}  // namespace trawl::cli
