// `trawl manifests`. Every path that it will write is checked before the search.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cli/commands/commands.h"
#include "cli/files/finding_traces.h"
#include "cli/files/trace_files.h"
#include "cluster/ignoring/ignoring.h"
#include "cluster/objects/read_objects.h"
#include "reports/commands/manifests_report.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/quantities.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

namespace fs = std::filesystem;
using cluster::Excuse;
using cluster::ManifestsResult;

/// What the command line asks of `manifests`.
struct ManifestsRequest {
  std::vector<std::string> paths;
  std::vector<std::string> old_paths;
  std::optional<std::string> name_space;
  cluster::ManifestOptions options;
  bool fails_on_warning = false;
  std::vector<std::string> ignore_files;
  std::optional<std::string> baseline;
  ReportFormat format = ReportFormat::Text;
  std::vector<std::string> traces;
  std::optional<std::string> traced_workload;
  std::optional<std::string> model_folder;
};

void check_outputs(const ManifestsRequest& request, const std::vector<std::string>& inputs) {
  check_finding_trace_paths(request.traces, inputs);
  if (request.baseline) {
    check_writable(*request.baseline);
  }
  if (request.model_folder) {
    make_trace_folder(*request.model_folder);
  }
}

ManifestsResult check_objects(const cluster::Objects& objects, const ManifestsRequest& request) {
  cluster::ManifestOptions options = request.options;
  options.keep_models = request.model_folder.has_value();
  options.interrupt = &catch_interrupts();
  try {
    return {.report = cluster::check_manifests(objects, options),
            .skipped = objects.skipped,
            .templates = objects.templates,
            .fails_on_warning = request.fails_on_warning};
  } catch (const std::invalid_argument& error) {
    throw InputError({{}, error.what(), ""});
  }
}

/// Adds what nothing excuses yet to what the file held, so that no reason in it is lost.
void write_baseline(const std::string& path, std::vector<Excuse> entries, ManifestsResult& result) {
  if (result.was_interrupted) {
    print_error(fmt::format("trawl: the run was interrupted, so {} is left as it was\n", printable(path)));
    return;
  }
  const std::vector<Excuse> added = baseline_excuses(result.report);
  entries.insert(entries.end(), added.begin(), added.end());
  write_whole(path, ignore_file_text(entries));
  const std::size_t gaps = added.size() - result.report.findings.size();
  print_error(fmt::format("trawl: added {}{} to {}\n", counted(result.report.findings.size(), "finding"),
                          gaps == 0 ? "" : " and " + counted(gaps, "gap"), printable(path)));
  apply_excuses(added, result);
}

void write_models(const std::string& folder, const std::vector<cluster::EmittedModel>& models) {
  std::vector<std::string> written;
  for (const cluster::EmittedModel& model : models) {
    write_whole(fs::path(folder) / written.emplace_back(model.file_name), model.text);
  }
  print_error(fmt::format("trawl: wrote {} to {}\n", counted(models.size(), "model"), printable(folder)));
  report_old_files(folder, ".trawl", written);
}

void check_namespace(const std::string& name) {
  constexpr std::size_t longest = 63;
  if (name.empty() || name.size() > longest || name.starts_with('-') || name.ends_with('-') ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw InputError({{},
                      "--namespace takes the name of a namespace",
                      "one has up to 63 lower-case letters, digits and dashes"});
  }
}

ExitCode run_manifests(ManifestsRequest request) {
  check_namespace(request.name_space.value_or("default"));
  const std::vector<cluster::InputText> texts = cluster::read_texts(request.paths);
  const cluster::Objects objects = cluster::read_objects(texts, {request.name_space});
  std::optional<cluster::Objects> old;
  if (!request.old_paths.empty()) {
    old = cluster::read_objects(cluster::read_texts(request.old_paths),
                                {request.name_space ? request.name_space : objects.home_namespace});
    old->nodes = objects.nodes.empty() ? old->nodes : objects.nodes;
    request.options.old = &*old;
  }
  check_outputs(request, objects.files);
  std::vector<Excuse> baseline;
  if (std::error_code error; request.baseline && fs::is_regular_file(*request.baseline, error) &&
                             !fs::is_empty(*request.baseline, error)) {
    baseline = cluster::read_ignore_file(*request.baseline);
  }
  std::vector<Excuse> excuses = annotated_excuses(objects);
  for (const std::string& path : request.ignore_files) {
    std::ranges::move(cluster::read_ignore_file(path), std::back_inserter(excuses));
  }
  std::ranges::copy(baseline, std::back_inserter(excuses));
  follow_namespaces(objects, excuses);

  ManifestsResult result = check_objects(objects, request);
  std::ranges::transform(texts, std::back_inserter(result.sources), &cluster::InputText::source);
  result.was_interrupted = catch_interrupts();
  apply_excuses(excuses, result);
  notice_needless(excuses, request.options.rules, result);
  if (request.baseline && !result.has_nothing_to_check()) {
    write_baseline(*request.baseline, std::move(baseline), result);
  }
  const reports::Report report = reports::manifests_report(result);
  if (result.has_nothing_to_check() && request.format != ReportFormat::Text) {
    print_error(fmt::format("trawl: error: {}\n", report.reason));
  }
  const ExitCode status = print_report(report, request.format);
  if (!request.traces.empty()) {
    write_finding_traces(request.traces, request.traced_workload, objects, request.options, result);
  }
  if (request.model_folder) {
    write_models(*request.model_folder, result.report.models);
  }
  return status;
}

}  // namespace

CommandBody declare_manifests(Flags& flags) {
  constexpr int most_nodes = 1000;
  const auto request = std::make_shared<ManifestsRequest>();
  cluster::ManifestOptions& options = request->options;
  flags.arguments("PATH", Flags::Need::Required, "Files, folders, or - for standard input", request->paths);
  flags.repeated("--from", "OLD", "What runs now, so that the change is checked", request->old_paths);
  flags.text("--namespace", "NAME", "Where objects that name no namespace go (the one that the rest name)",
             request->name_space);
  flags.count("--nodes", most_nodes, "Workers in each pool, unless the input has Nodes (3)", options.nodes);
  flags.repeated("--singleton", "KIND/NAME", "Two pods of this workload must never run at once",
                 options.singletons);
  flags.repeated("--rule", "NAME", "Check only this rule", options.rules);
  flags.budget("--max-states", "1M", "The budget of states for each workload and rule", options.max_states);
  flags.on_or_off("--shortcuts", "Decide by counting and splitting where that is sound (on)",
                  options.shortcuts);
  flags.threads(options.threads);
  flags.choice("--fail-on", {{"error", false}, {"warning", true}},
               "The least finding that gives exit status 1 (error)", request->fails_on_warning);
  flags.repeated("--ignore", "FILE", "Let the findings and gaps that this file lists pass",
                 request->ignore_files);
  flags.text("--write-baseline", "FILE", "Add today's findings and gaps to this file, for --ignore",
             request->baseline);
  flags.format(request->format);
  flags.repeated(
      "--trace", "FILE",
      "Write a finding's trace as .txt, .md, .html, .mmd or .dot, or as .sh to try it on a cluster",
      request->traces);
  flags.text("--trace-of", "KIND/NAME", "The workload whose finding --trace writes (the first error)",
             request->traced_workload);
  flags.text("--emit-model", "DIR", "Write the models that were checked there", request->model_folder);
  return [request] { return run_manifests(*request); };
}

}  // namespace trawl::cli
