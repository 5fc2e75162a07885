#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/report_json.h"
#include "cli/report_markdown.h"
#include "cli/review_text.h"
#include "counterexamples/saved/saved_file.h"
#include "support/terminal.h"

namespace trawl::cli {

ExitCode run_replay(Invocation invocation) {
  const verify::SavedTrace saved = counterexamples::read_saved_trace(invocation.paths.front());
  if (invocation.paths.size() > 1) {
    invocation.request.source = model::read_source(invocation.paths.back());
  }
  for (const std::string& input : invocation.paths) {
    check_trace_paths(invocation.traces, input);
  }
  const verify::ReplayReport report = verify::replay(saved, invocation.request);
  print_result(invocation.format == Format::Json       ? replay_json(report)
               : invocation.format == Format::Markdown ? replay_markdown(report)
                                                       : replay_text(report, output_colours()));
  write_traces(invocation.traces,
               {.model = report.model, .variant = report.variant, .properties = {report.property}});
  if (report.fate == verify::Fate::Undecided) {
    return ExitCode::Incomplete;
  }
  return report.fate == verify::Fate::Fails ? ExitCode::Violation : ExitCode::Success;
}

}  // namespace trawl::cli
