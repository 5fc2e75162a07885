#include <algorithm>
#include <filesystem>

#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cli/flags/model_flags.h"
#include "cli/process/progress_line.h"
#include "reports/commands/model_reports.h"
#include "reports/formats/formats.h"
#include "support/terminal.h"
#include "verify/substance.h"

namespace trawl::cli {
namespace {

/// `hollow` are the files with nothing to check. One that a model imports is checked as part of that model,
/// and is skipped. Any other was meant to be checked itself, and is rejected.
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

ExitCode run_test(Invocation& invocation) {
  verify::CheckRequest& request = invocation.request;
  const bool prints_as_it_goes = invocation.format == ReportFormat::Text;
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
        if (prints_as_it_goes) {
          print_result(list_entry_text(reports::test_entry(report.variants.back()), {output_colours()}));
        }
      }
    } catch (const verify::NothingToCheck& error) {
      hollow.push_back({path, error.what()});
    } catch (const InputError& error) {
      print_error(error.what());
      report.rejected.push_back({path, error.what()});
    }
  }
  skip_or_reject(hollow, models, report);
  reports::Report rest = reports::test_report(report);
  if (prints_as_it_goes) {
    rest.parts.erase(rest.parts.begin(), rest.parts.begin() + std::ssize(report.variants));
  }
  const ExitCode status = print_report(rest, invocation.format);
  if (invocation.trace_folder) {
    keep_traces(*invocation.trace_folder, report);
  }
  return status;
}

}  // namespace

CommandBody declare_test(Flags& flags) {
  const ModelCommand command(flags);
  flags.arguments("PATH", Flags::Need::Required, "Models, or folders of them", command.invocation().paths);
  flags.text("--traces", "DIR", "Save the trace of each unmet expectation there",
             command.invocation().trace_folder);
  return command.running(run_test);
}

}  // namespace trawl::cli
