#include "cli/commands/commands.h"
#include "cli/process/progress_line.h"
#include "cli/report_json.h"
#include "cli/review_text.h"
#include "support/terminal.h"

namespace trawl::cli {

ExitCode run_explain(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  const verify::ExplainReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::explain(request);
  }();
  print_result(invocation.format == Format::Json ? explain_json(report)
                                                 : explain_text(report, output_colours()));
  return exit_code_of(report.check.verdict);
}

}  // namespace trawl::cli
