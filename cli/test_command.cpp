#include "cli/commands.h"
#include "cli/report_json.h"
#include "cli/report_text.h"
#include "cli/terminal.h"
#include "model/diagnostic.h"

namespace trawl::cli {

ExitCode run_test(const Invocation& invocation) {
  verify::CheckRequest request = invocation.request;
  const counterexamples::Colours colours = output_colours();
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
  print_result(invocation.format == Format::Json ? test_json(report) : test_summary_text(report, colours));
  if (!report.rejected.empty()) {
    return ExitCode::BadInput;
  }
  if (report.count(verify::Outcome::Unmet) != 0) {
    return ExitCode::Violation;
  }
  return report.count(verify::Outcome::Incomplete) != 0 ? ExitCode::Incomplete : ExitCode::Success;
}

}  // namespace trawl::cli
