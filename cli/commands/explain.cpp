#include "cli/commands/commands.h"
#include "cli/commands/searching.h"
#include "reports/commands/model_reports.h"

namespace trawl::cli {
namespace {

/// The causes in the order in which `--trace` prefers them: what `--next` has found comes first.
verify::CheckReport causes_to_write(const verify::ExplainReport& report) {
  verify::CheckReport causes{.model = report.check.model, .variant = report.check.variant};
  for (const verify::Explanation& explanation : report.explanations) {
    if (explanation.further && !explanation.further->causes.empty()) {
      causes.properties.push_back(explanation.further->causes.front().violation);
    }
  }
  for (const verify::Explanation& explanation : report.explanations) {
    causes.properties.push_back(explanation.causes.front().violation);
  }
  return causes;
}

ExitCode run_explain(Invocation& invocation) {
  const verify::ExplainReport report =
      search_first_model(invocation, [&](const verify::CheckRequest& request) {
        return verify::explain(request, invocation.looks_further);
      });
  const ExitCode status = print_report(reports::explain_report(report), invocation.format);
  write_traces(invocation.traces, causes_to_write(report));
  return status;
}

}  // namespace

CommandBody declare_explain(Flags& flags) {
  const ModelCommand command(flags);
  command.add_model();
  flags.toggle("--next", "Also find the counterexamples that have other causes",
               command.invocation().looks_further);
  command.add_traces();
  return command.running(run_explain);
}

}  // namespace trawl::cli
