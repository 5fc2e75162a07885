#include "cli/commands/commands.h"
#include "cli/process/progress_line.h"
#include "cli/report_json.h"
#include "cli/report_markdown.h"
#include "cli/review_text.h"
#include "support/terminal.h"

namespace trawl::cli {

ExitCode run_review(Invocation invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  const verify::ReviewReport report = [&] {
    const ProgressLine progress(request.search);
    return invocation.paths.size() == 1
               ? verify::review_variants(request)
               : verify::review_files(request, model::read_source(invocation.paths.back()));
  }();
  print_result(invocation.format == Format::Json       ? review_json(report)
               : invocation.format == Format::Markdown ? review_markdown(report)
                                                       : review_text(report, output_colours()));
  return exit_code_of(report.verdict);
}

}  // namespace trawl::cli
