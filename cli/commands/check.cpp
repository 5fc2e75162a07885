// `trawl check`, and `trawl solve`, which is a check that also finds where each property holds.
#include "checker/checkpoint/checkpoints.h"
#include "cli/commands/commands.h"
#include "cli/files/checkpoints.h"
#include "cli/files/trace_files.h"
#include "cli/flags/model_flags.h"
#include "cli/process/launcher.h"
#include "cli/process/progress_line.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

ExitCode run_check(Invocation& invocation) {
  verify::CheckRequest& request = invocation.request;
  share_with_ranks(invocation);
  request.source = model::read_source(invocation.paths.front());
  if (!is_reporter()) {
    // This rank only helps to search. `finish` gives it the first rank's status.
    verify::check(request);
    return ExitCode::Incomplete;
  }
  check_trace_paths(invocation.traces, invocation.paths);
  const model::Model model = model::compile(request.source, request.settings, {request.time});
  const std::unique_ptr<checker::Checkpoints> checkpoints = open_checkpoints(invocation, model);
  request.search.checkpoints = checkpoints.get();
  if (invocation.graph) {
    write_state_graph(*invocation.graph, invocation.traces, request);
  }
  const verify::CheckReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::check(request, model);
  }();
  const ExitCode status =
      print_report(reports::check_report(report, request.search.regions), invocation.format);
  write_traces(invocation.traces, report);
  // Scripts take "incomplete" as the cue to resume, and would repeat the same stretch for ever.
  if (checkpoints && checkpoints->lost_work() && report.verdict == verify::Verdict::Unknown) {
    return ExitCode::BadInput;
  }
  return status;
}

ExitCode run_solve(Invocation& invocation) {
  invocation.request.search.regions = true;
  invocation.request.search.keep_going = true;
  return run_check(invocation);
}

}  // namespace

CommandBody declare_check(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  command.add_traces();
  flags.text("--graph", "FILE.dot", "Draw every state of a small model for Graphviz",
             command.invocation().graph);
  command.add_checkpoints();
  command.add_profile();
  return command.running(run_check);
}

CommandBody declare_solve(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  command.add_profile();
  return command.running(run_solve);
}

}  // namespace trawl::cli
