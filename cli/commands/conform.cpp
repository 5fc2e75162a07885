// `trawl conform`. Every path that it will write is checked before the search.
#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "cli/commands/commands.h"
#include "cli/files/trace_files.h"
#include "cluster/embedded/models.h"
#include "counterexamples/export/export.h"
#include "reports/commands/conform_report.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

using cluster::conform::ConformReport;

struct ConformRequest {
  std::vector<std::string> histories;
  std::vector<std::string> manifests;
  cluster::conform::ConformOptions options;
  ReportFormat format = ReportFormat::Text;
  std::vector<std::string> traces;
  std::optional<std::string> model_folder;
};

void check_outputs(const ConformRequest& request, const std::vector<std::string>& inputs) {
  for (const std::string& path : request.traces) {
    if (path.ends_with(".json")) {
      throw InputError({{},
                        fmt::format("cannot write '{}': a trace in JSON belongs to a model", path),
                        "'--format json' has each run"});
    }
  }
  check_trace_paths(request.traces, inputs);
  if (request.model_folder) {
    make_trace_folder(*request.model_folder);
  }
}

void write_run(const std::vector<std::string>& paths, const ConformReport& report,
               const std::string& history) {
  const auto [workload, trace, subject] = reports::worst_run(report, history);
  for (const std::string& path : paths) {
    counterexamples::export_trace(path, trace, subject, {});
  }
  print_error(printable(fmt::format("trawl: wrote the run of {} to {}", workload, fmt::join(paths, ", "))) +
              "\n");
}

/// The files are numbered as the report lists the workloads, whose names are the user's text. What they
/// import goes beside them.
void write_models(const std::string& folder, const ConformReport& report) {
  for (const SourcePtr& file : cluster::model_files()) {
    if (file->path().starts_with("conform/") || file->path().starts_with("placement/")) {
      const std::filesystem::path path = std::filesystem::path(folder) / file->path();
      make_trace_folder(path.parent_path());
      write_whole(path, file->text());
    }
  }
  std::vector<std::string> written;
  for (std::size_t number = 0; number < report.workloads.size(); ++number) {
    if (const std::string& text = report.workloads[number].model; !text.empty()) {
      written.push_back(fmt::format("history{}.trawl", number + 1));
      write_whole(std::filesystem::path(folder) / written.back(), text);
    }
  }
  report_old_files(folder, ".trawl", written);
}

ExitCode run_conform(ConformRequest& request) {
  const cluster::conform::History history = cluster::conform::read_history(request.histories);
  const cluster::Objects manifests = cluster::read_objects(request.manifests);
  check_outputs(request, history.files);
  check_outputs(request, manifests.files);
  request.options.interrupt = &catch_interrupts();

  const ConformReport report = check_history(history, manifests, request.options);
  const ExitCode status = print_report(reports::conform_report(report), request.format);
  if (report.workloads.empty()) {
    throw InputError({{},
                      "nothing could be checked: the history has no pod of a known workload",
                      "record pods, and give their workloads with --manifests"});
  }
  if (!request.traces.empty()) {
    write_run(request.traces, report, history.files.front());
  }
  if (request.model_folder) {
    write_models(*request.model_folder, report);
  }
  return status;
}

}  // namespace

CommandBody declare_conform(Flags& flags) {
  const auto request = std::make_shared<ConformRequest>();
  cluster::conform::ConformOptions& options = request->options;
  flags.arguments("HISTORY", Flags::Need::Required,
                  "Watches, an audit log or a list of Events: files, folders, or - for standard input",
                  request->histories);
  flags.repeated("--manifests", "PATH", "The workloads, as a file or a folder", request->manifests);
  flags.budget("--max-states", "200k", "The budget of states for each workload", options.max_states);
  flags.max_time(options.deadline);
  flags.format(request->format);
  flags.repeated("--trace", "FILE", "Write the run as .txt, .md, .html, .mmd or .dot", request->traces);
  flags.text("--emit-model", "DIR", "Write each workload's model there", request->model_folder);
  return [request] { return run_conform(*request); };
}

}  // namespace trawl::cli
