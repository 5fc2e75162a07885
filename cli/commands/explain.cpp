#include "cli/commands/commands.h"
#include "cli/flags/model_flags.h"
#include "cli/process/progress_line.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

ExitCode run_explain(Invocation& invocation) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  const verify::ExplainReport report = [&] {
    const ProgressLine progress(request.search);
    return verify::explain(request);
  }();
  return print_report(reports::explain_report(report), invocation.format);
}

}  // namespace

CommandBody declare_explain(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  return command.running(run_explain);
}

}  // namespace trawl::cli
