#include "checker/checkpoint/checkpoints.h"
#include "cli/commands/commands.h"
#include "cli/files/checkpoints.h"
#include "cli/files/trace_files.h"
#include "cli/process/launcher.h"
#include "cli/process/progress_line.h"
#include "cli/report_json.h"
#include "cli/report_markdown.h"
#include "cli/report_text.h"
#include "support/terminal.h"

namespace trawl::cli {

ExitCode exit_code_of(verify::Verdict verdict) {
  if (verdict == verify::Verdict::Unknown) {
    return ExitCode::Incomplete;
  }
  return verdict == verify::Verdict::Holds ? ExitCode::Success : ExitCode::Violation;
}

std::string check_report(const verify::CheckReport& report, Format format) {
  switch (format) {
    case Format::Json:
      return check_json(report);
    case Format::Markdown:
      return check_markdown(report);
    case Format::Junit:
      return junit_report(suites_of(report));
    case Format::Sarif:
      return sarif_report(suites_of(report));
    case Format::Text:
      break;
  }
  return check_text(report, output_colours());
}

ExitCode run_check(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  share_with_ranks(invocation);
  request.source = model::read_source(invocation.paths.front());
  if (!is_reporter()) {
    return exit_code_of(verify::check(request).verdict);
  }
  check_trace_paths(invocation.traces, invocation.paths.front());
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
  const bool shows_regions = request.search.regions && invocation.format == Format::Text;
  print_result(shows_regions ? solve_text(report, output_colours())
                             : check_report(report, invocation.format));
  write_traces(invocation.traces, report);
  // Scripts take "incomplete" as the cue to resume, and would repeat the same stretch for ever.
  if (checkpoints && checkpoints->lost_work() && report.verdict == verify::Verdict::Unknown) {
    return ExitCode::BadInput;
  }
  return exit_code_of(report.verdict);
}

ExitCode run_solve(Invocation invocation) {
  invocation.request.search.regions = true;
  invocation.request.search.keep_going = true;
  return run_check(std::move(invocation));
}

}  // namespace trawl::cli
