#include "cli/commands.h"
#include "cli/report_json.h"
#include "cli/report_markdown.h"
#include "cli/report_text.h"
#include "cli/terminal.h"
#include "cli/trace_files.h"
#include "model/diagnostic.h"

namespace trawl::cli {
namespace {

/// In text the variants have been printed already, as they finished.
std::string closing_report(const verify::TestReport& report, Format format) {
  switch (format) {
    case Format::Json:
      return test_json(report);
    case Format::Markdown:
      return test_markdown(report);
    case Format::Junit:
      return junit_report(suites_of(report));
    case Format::Sarif:
      return sarif_report(suites_of(report));
    case Format::Text:
      break;
  }
  return test_summary_text(report, output_colours());
}

}  // namespace

ExitCode run_test(const Invocation& invocation) {
  verify::CheckRequest request = invocation.request;
  const counterexamples::Colours colours = output_colours();
  if (invocation.trace_folder) {
    make_trace_folder(*invocation.trace_folder);
  }
  verify::TestReport report;
  for (const std::string& path : verify::find_models(invocation.paths)) {
    try {
      request.source = model::read_source(path);
      for (const std::string& variant : verify::variants_to_test(request)) {
        {
          const ProgressLine progress(request.search);
          report.variants.push_back(verify::test_variant(request, variant));
        }
        if (invocation.format == Format::Text) {
          print_result(variant_text(report.variants.back(), colours));
        }
      }
    } catch (const model::InputError& error) {
      print_error(error.what());
      report.rejected.push_back({path, error.what()});
    }
  }
  print_result(closing_report(report, invocation.format));
  if (invocation.trace_folder) {
    keep_traces(*invocation.trace_folder, report);
  }
  if (!report.rejected.empty()) {
    return ExitCode::BadInput;
  }
  if (report.count(verify::Outcome::Unmet) != 0) {
    return ExitCode::Violation;
  }
  return report.count(verify::Outcome::Incomplete) != 0 ? ExitCode::Incomplete : ExitCode::Success;
}

}  // namespace trawl::cli
