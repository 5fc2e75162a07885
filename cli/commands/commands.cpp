#include "cli/commands/commands.h"

#include "reports/formats/formats.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

std::string written_in(ReportFormat format, const reports::Report& report) {
  switch (format) {
    case ReportFormat::Json:
      return json_of(report);
    case ReportFormat::Markdown:
      return markdown_of(report);
    case ReportFormat::Junit:
      return junit_of(report);
    case ReportFormat::Sarif:
      return sarif_of(report);
    case ReportFormat::Text:
      break;
  }
  return text_of(report, {output_colours(), output_width()});
}

}  // namespace

std::vector<Command> all_commands() {
  return {
      {"check", "Explore a model exhaustively and decide its properties", declare_check},
      {"test", "Check every variant of every model against its expectations", declare_test},
      {"review", "Compare variants, or two files: what is fixed, and what is broken", declare_review},
      {"explain", "Find the fewest faults under which each property fails", declare_explain},
      {"solve", "Find the symbolic values under which each property holds", declare_solve},
      {"replay", "Run a saved trace again, on the same or a changed model", declare_replay},
      {"simulate", "Take random runs of a model that is too large to exhaust", declare_simulate},
      {"manifests", "Check Kubernetes YAML or JSON, with no model to write", declare_manifests},
      {"conform", "Find a run of the library that explains what a cluster recorded", declare_conform},
      {"run", "Try each fault at each write of a real controller, with no model", declare_run},
      {"new", "Write a working model of an operator, to start from", declare_new},
      {"fmt", "Give models the standard layout", declare_fmt},
      {"lsp", "Serve an editor on standard input and output", declare_lsp},
      {"completion", "Print a script that completes commands and flags in a shell", declare_completion},
      {"man", "Print the manual page", declare_man},
  };
}

ExitCode print_report(const reports::Report& report, ReportFormat format) {
  print_result(written_in(format, report));
  switch (report.grade) {
    case reports::Grade::Passed:
    case reports::Grade::Warned:
      return ExitCode::Success;
    case reports::Grade::Failed:
      return ExitCode::Violation;
    case reports::Grade::BadInput:
      return ExitCode::BadInput;
    case reports::Grade::Skipped:
    case reports::Grade::Incomplete:
      break;
  }
  return ExitCode::Incomplete;
}

}  // namespace trawl::cli
