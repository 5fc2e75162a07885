// `trawl manifests`. Every path that it will write is checked before the search.
#include "cli/manifests/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/manifests/ignoring.h"
#include "cli/quantities.h"
#include "cli/terminal.h"
#include "cli/trace_files.h"
#include "counterexamples/export.h"
#include "counterexamples/files.h"
#include "model/diagnostic.h"

namespace trawl::cli {
namespace {

namespace fs = std::filesystem;
using cluster::Finding;

void check_outputs(const ManifestsRequest& request, const std::vector<std::string>& inputs) {
  for (const std::string& path : request.traces) {
    if (path.ends_with(".json")) {
      throw model::InputError(
          {{},
           fmt::format("cannot write '{}': a trace in JSON belongs to a model", path),
           "'--format json' has each finding's trace; for one to replay, run 'trawl check "
           "--trace' on a model from '--emit-model'"});
    }
  }
  check_trace_paths(request.traces, "");
  for (const std::string& input : inputs) {
    check_trace_paths(request.traces, input);
  }
  if (request.baseline) {
    counterexamples::check_writable(*request.baseline);
  }
  if (request.model_folder) {
    make_trace_folder(*request.model_folder);
  }
}

ManifestsResult check(const cluster::Objects& objects, const ManifestsRequest& request) {
  cluster::ManifestOptions options = request.options;
  options.keep_models = request.model_folder.has_value();
  try {
    return {.report = cluster::check_manifests(objects, options),
            .skipped = objects.skipped,
            .templates = objects.templates,
            .fails_on_warning = request.fails_on_warning};
  } catch (const std::invalid_argument& error) {
    throw model::InputError({{}, error.what(), ""});
  }
}

/// Adds the findings that nothing excuses yet to what the file held, so that no reason in it is lost.
void write_baseline(const std::string& path, std::vector<Excuse> entries, ManifestsResult& result) {
  const std::size_t added = result.report.findings.size();
  for (const Finding& finding : result.report.findings) {
    entries.push_back({finding.rule, finding.workload, "in the baseline: " + finding.message});
  }
  counterexamples::write_whole(path, ignore_file_text(entries));
  print_error(fmt::format("trawl: added {} to {}\n", counted(added, "finding"), model::printable(path)));
  apply_excuses(entries, result);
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
  return manifests_text(result, output_colours());
}

/// That of the first error, or else of the first warning.
void write_trace(const std::vector<std::string>& paths, const ManifestsResult& result) {
  const std::vector<Finding>& findings = result.report.findings;
  const std::string names = model::printable(fmt::format("{}", fmt::join(paths, ", ")));
  if (findings.empty()) {
    print_error(fmt::format("trawl: there is no trace to write to {}\n", names));
    return;
  }
  const Finding& finding = *std::ranges::max_element(findings, {}, &Finding::severity);
  const counterexamples::Subject subject{
      .model = result.locate(finding.file, finding.line).file,
      .property = fmt::format("{} for {}", finding.rule, object_text(finding.workload)),
      .description = fmt::format("{}", fmt::join(finding_details(finding), " | "))};
  for (const std::string& path : paths) {
    counterexamples::export_trace(path, finding.trace, subject, {});
  }
  print_error(fmt::format("trawl: wrote the trace of {} to {}\n", model::printable(subject.property), names));
}

void write_models(const std::string& folder, const std::vector<cluster::EmittedModel>& models) {
  for (const cluster::EmittedModel& model : models) {
    counterexamples::write_whole(fs::path(folder) / model.file_name, model.text);
  }
  print_error(
      fmt::format("trawl: wrote {} to {}\n", counted(models.size(), "model"), model::printable(folder)));
}

}  // namespace

ExitCode run_manifests(const ManifestsRequest& request) {
  const cluster::Objects objects = cluster::read_objects(request.paths);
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
  remove_old_traces(request.traces);

  ManifestsResult result = check(objects, request);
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
    write_trace(request.traces, result);
  }
  if (request.model_folder) {
    write_models(*request.model_folder, result.report.models);
  }
  return result.exit_code();
}

}  // namespace trawl::cli
