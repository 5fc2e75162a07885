// `trawl conform`. Every path that it will write is checked before the search.
#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "cli/conform/command.h"
#include "cli/conform/reports.h"
#include "cli/files/trace_files.h"
#include "cluster/models.h"
#include "counterexamples/export/export.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/quantities.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

using cluster::conform::ConformReport;
using cluster::conform::WorkloadReport;

struct ConformRequest {
  std::vector<std::string> histories;
  std::vector<std::string> manifests;
  cluster::conform::ConformOptions options;
  Format format = Format::Text;
  std::vector<std::string> traces;
  std::optional<std::string> model_folder;
};

void check_outputs(const ConformRequest& request, const std::vector<std::string>& inputs) {
  for (const std::string& path : request.traces) {
    if (path.ends_with(".json")) {
      throw model::InputError({{},
                               fmt::format("cannot write '{}': a trace in JSON belongs to a model", path),
                               "'--format json' has each run"});
    }
  }
  for (const std::string& input : inputs) {
    check_trace_paths(request.traces, input);
  }
  if (request.model_folder) {
    make_trace_folder(*request.model_folder);
  }
}

/// That of the worst workload: the run of its first cause, or else its healthy one.
void write_trace(const std::vector<std::string>& paths, const ConformReport& report,
                 const std::string& history) {
  const WorkloadReport& workload = *std::ranges::max_element(
      report.workloads, {},
      [](const WorkloadReport& each) { return std::pair(conformance_of(each), each.events); });
  counterexamples::Trace trace = workload.causes.empty() ? workload.run : workload.causes.front().run;
  std::vector<std::string> departures;
  for (const auto& departure : workload.causes.empty() ? std::vector<cluster::conform::Departure>()
                                                       : workload.causes.front().departures) {
    departures.push_back(departure.text);
  }
  trace.failure.summary = workload.obstacle && departures.empty()
                              ? fmt::format("No run was found in which, next, {}.", workload.obstacle->text)
                              : "That is the whole history.";
  const counterexamples::TraceSubject subject{
      .model = history,
      .property = fmt::format("conformance of {}", workload_title(workload.name)),
      .description = fmt::format("{}", fmt::join(departures, "; ")),
      .is_violated = conformance_of(workload) >= Conformance::Departure};
  for (const std::string& path : paths) {
    counterexamples::export_trace(path, trace, subject, {});
  }
  print_error(model::printable(fmt::format("trawl: wrote the run of {} to {}", workload_title(workload.name),
                                           fmt::join(paths, ", "))) +
              "\n");
}

/// The files are numbered as the report lists the workloads, whose names are the user's text. What they
/// import goes beside them.
void write_models(const std::string& folder, const ConformReport& report) {
  for (const model::SourcePtr& file : cluster::model_files()) {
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
  print_result(request.format == Format::Json ? conform_json(report)
                                              : conform_text(report, output_colours()));
  if (report.workloads.empty()) {
    throw model::InputError({{},
                             "nothing could be checked: the history has no pod of a known workload",
                             "record pods, and give their workloads with --manifests"});
  }
  if (!request.traces.empty()) {
    write_trace(request.traces, report, history.files.front());
  }
  if (request.model_folder) {
    write_models(*request.model_folder, report);
  }
  if (conformance_of(report) == Conformance::Explained) {
    return ExitCode::Success;
  }
  return conformance_of(report) == Conformance::Incomplete ? ExitCode::Incomplete : ExitCode::Violation;
}

}  // namespace

Run declare_conform(Flags& flags) {
  const auto request = std::make_shared<ConformRequest>();
  cluster::conform::ConformOptions& options = request->options;
  flags.arguments("HISTORY", Flags::Need::Required,
                  "Watches, an audit log or a list of Events: files, folders, or - for standard input",
                  request->histories);
  flags.repeated("--manifests", "PATH", "The workloads, as a file or a folder", request->manifests);
  flags.quantity("--max-states", "200k", "The budget of states for each workload",
                 [&options](const std::string& text) {
                   options.max_states = parse_count(text).value_or(0);
                   return options.max_states != 0;
                 });
  flags.quantity("--max-time", "30s", "Stop after this long", [&options](const std::string& text) {
    const auto duration = parse_duration(text);
    options.deadline = std::chrono::steady_clock::now() + duration.value_or(std::chrono::nanoseconds());
    return duration.has_value();
  });
  flags.format(Format::Json, request->format);
  flags.repeated("--trace", "FILE", "Write the run as .txt, .md, .html, .mmd or .dot", request->traces);
  flags.text("--emit-model", "DIR", "Write each workload's model there", request->model_folder);
  return [request] { return run_conform(*request); };
}

}  // namespace trawl::cli
