#include "cli/commands.h"
#include "cli/report_json.h"
#include "cli/report_text.h"
#include "cli/terminal.h"

namespace trawl::cli {

ExitCode run_check(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  const verify::CheckReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::check(request);
  }();
  print_result(invocation.format == Format::Json ? check_json(report)
               : request.search.regions          ? solve_text(report, output_colours())
                                                 : check_text(report, output_colours()));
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
