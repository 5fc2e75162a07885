#include <algorithm>
#include <filesystem>

#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/process/progress_line.h"
#include "cli/report_json.h"
#include "cli/report_markdown.h"
#include "cli/report_text.h"
#include "support/terminal.h"
#include "verify/substance.h"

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

/// A file that a model imports is checked as part of that model. Any other was meant to be checked itself.
void skip_or_reject(const std::vector<verify::RejectedModel>& hollow, const std::vector<std::string>& models,
                    verify::TestReport& report) {
  const std::vector<std::string> imported =
      hollow.empty() ? std::vector<std::string>() : verify::files_imported_by(models);
  for (const verify::RejectedModel& file : hollow) {
    const auto is_the_same = [&](const std::string& other) {
      std::error_code either_is_missing;
      return std::filesystem::equivalent(file.path, other, either_is_missing);
    };
    if (std::ranges::any_of(imported, is_the_same)) {
      report.skipped.push_back(file.path);
    } else {
      print_error(file.errors);
      report.rejected.push_back(file);
    }
  }
}

}  // namespace

ExitCode run_test(const Invocation& invocation) {
  verify::CheckRequest request = invocation.request;
  const Colours colours = output_colours();
  if (invocation.trace_folder) {
    make_trace_folder(*invocation.trace_folder);
  }
  verify::TestReport report;
  std::vector<verify::RejectedModel> hollow;
  const std::vector<std::string> models = verify::find_models(invocation.paths);
  for (const std::string& path : models) {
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
    } catch (const verify::NothingToCheck& error) {
      hollow.push_back({path, error.what()});
    } catch (const model::InputError& error) {
      print_error(error.what());
      report.rejected.push_back({path, error.what()});
    }
  }
  skip_or_reject(hollow, models, report);
  print_result(closing_report(report, invocation.format));
  if (invocation.trace_folder) {
    keep_traces(*invocation.trace_folder, report);
  }
  return report.rejected.empty() ? exit_code_of(report.verdict()) : ExitCode::BadInput;
}

}  // namespace trawl::cli
