// `trawl manifests`. Every path that it will write is checked before the search.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/files/finding_traces.h"
#include "cli/files/trace_files.h"
#include "cli/manifests/command.h"
#include "cli/manifests/ignoring.h"
#include "cli/manifests/reports.h"
#include "cluster/objects/read_objects.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/quantities.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

namespace fs = std::filesystem;

void check_outputs(const ManifestsRequest& request, const std::vector<std::string>& inputs) {
  check_finding_trace_paths(request.traces, inputs);
  if (request.baseline) {
    check_writable(*request.baseline);
  }
  if (request.model_folder) {
    make_trace_folder(*request.model_folder);
  }
}

ManifestsResult check(const cluster::Objects& objects, const ManifestsRequest& request) {
  cluster::ManifestOptions options = request.options;
  options.keep_models = request.model_folder.has_value();
  options.interrupt = &catch_interrupts();
  try {
    return {.report = cluster::check_manifests(objects, options),
            .skipped = objects.skipped,
            .templates = objects.templates,
            .fails_on_warning = request.fails_on_warning};
  } catch (const std::invalid_argument& error) {
    throw model::InputError({{}, error.what(), ""});
  }
}

/// Adds what nothing excuses yet to what the file held, so that no reason in it is lost.
void write_baseline(const std::string& path, std::vector<Excuse> entries, ManifestsResult& result) {
  if (result.was_interrupted) {
    print_error(
        fmt::format("trawl: the run was interrupted, so {} is left as it was\n", model::printable(path)));
    return;
  }
  const std::vector<Excuse> added = baseline_excuses(result.report);
  entries.insert(entries.end(), added.begin(), added.end());
  write_whole(path, ignore_file_text(entries));
  const std::size_t gaps = added.size() - result.report.findings.size();
  print_error(fmt::format("trawl: added {}{} to {}\n", counted(result.report.findings.size(), "finding"),
                          gaps == 0 ? "" : " and " + counted(gaps, "gap"), model::printable(path)));
  apply_excuses(added, result);
}

std::string report_in(Format format, const ManifestsResult& result) {
  switch (format) {
    case Format::Json:
      return manifests_json(result);
    case Format::Markdown:
      return manifests_markdown(result);
    case Format::Junit:
      return manifests_junit(result);
    case Format::Sarif:
      return manifests_sarif(result);
    case Format::Text:
      break;
  }
  return manifests_text(result, {output_colours(), output_width()});
}

void write_models(const std::string& folder, const std::vector<cluster::EmittedModel>& models) {
  std::vector<std::string> written;
  for (const cluster::EmittedModel& model : models) {
    write_whole(fs::path(folder) / written.emplace_back(model.file_name), model.text);
  }
  print_error(
      fmt::format("trawl: wrote {} to {}\n", counted(models.size(), "model"), model::printable(folder)));
  report_old_files(folder, ".trawl", written);
}

}  // namespace

ExitCode run_manifests(const ManifestsRequest& request) {
  std::vector<model::SourcePtr> sources;
  const cluster::Objects objects = cluster::read_objects(request.paths, request.name_space, sources);
  check_outputs(request, objects.files);
  std::vector<Excuse> baseline;
  if (std::error_code error; request.baseline && fs::is_regular_file(*request.baseline, error) &&
                             !fs::is_empty(*request.baseline, error)) {
    baseline = read_ignore_file(*request.baseline);
  }
  std::vector<Excuse> excuses = annotated_excuses(objects);
  for (const std::string& path : request.ignore_files) {
    std::ranges::move(read_ignore_file(path), std::back_inserter(excuses));
  }
  std::ranges::copy(baseline, std::back_inserter(excuses));
  follow_namespaces(objects, excuses);

  ManifestsResult result = check(objects, request);
  result.sources = std::move(sources);
  result.was_interrupted = catch_interrupts();
  apply_excuses(excuses, result);
  notice_needless(excuses, request.options.rules, result);
  if (result.exit_code() == ExitCode::BadInput) {
    if (request.format != Format::Text) {
      print_error(fmt::format("trawl: error: {}\n", nothing_checked));
    }
  } else if (request.baseline) {
    write_baseline(*request.baseline, std::move(baseline), result);
  }
  print_result(report_in(request.format, result));
  if (!request.traces.empty()) {
    write_finding_traces(request, objects, result);
  }
  if (request.model_folder) {
    write_models(*request.model_folder, result.report.models);
  }
  return result.exit_code();
}

}  // namespace trawl::cli
