#include "cli/commands/commands.h"
#include "cli/commands/searching.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

ExitCode run_review(Invocation& invocation) {
  const verify::ReviewReport report =
      search_first_model(invocation, [&](const verify::CheckRequest& request) {
        return invocation.paths.size() == 1
                   ? verify::review_variants(request)
                   : verify::review_files(request, model::read_source(invocation.paths.back()));
      });
  const bool judges_baseline =
      !report.compares_files && (!invocation.request.settings.variant || report.designs.size() == 1);
  return print_report(reports::review_report(report, judges_baseline), invocation.format);
}

}  // namespace

CommandBody declare_review(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  command.add_path("OTHER", Flags::Need::Optional, "A changed model, to compare with MODEL");
  return command.running(run_review);
}

}  // namespace trawl::cli
