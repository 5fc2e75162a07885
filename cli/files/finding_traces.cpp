#include "cli/files/finding_traces.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/files/trace_files.h"
#include "cluster/apply/apply.h"
#include "cluster/manifests/resolve/admission.h"
#include "cluster/reproduce/apply_script.h"
#include "cluster/reproduce/script.h"
#include "counterexamples/export/export.h"
#include "reports/commands/finding_items.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

namespace fs = std::filesystem;
using cluster::Finding;

constexpr std::string_view script_ending = ".sh";
constexpr std::array<std::string_view, 6> endings = {".txt", ".md", ".html", ".mmd", ".dot", script_ending};

void check_ending(const std::string& path) {
  if (path.ends_with(".json")) {
    throw InputError({{},
                      fmt::format("cannot write '{}': a trace in JSON belongs to a model", path),
                      "'--format json' has each finding's trace; for one to replay, run 'trawl check "
                      "--trace' on a model from '--emit-model'"});
  }
  if (std::ranges::none_of(endings, [&](std::string_view ending) { return path.ends_with(ending); })) {
    throw InputError({{},
                      fmt::format("the ending of '{}' names no format for a trace", printable(path)),
                      fmt::format("use one of {}", fmt::join(endings, " "))});
  }
}

/// `wanted` is KIND/NAME or KIND/NAMESPACE/NAME, with the kind in any case.
bool is_named(const cluster::ObjectName& workload, const std::string& wanted) {
  const std::size_t slash = wanted.find('/');
  const std::string rest = wanted.substr(slash + 1);
  return strcasecmp(wanted.substr(0, slash).c_str(), workload.kind.c_str()) == 0 &&
         (rest == workload.name || rest == workload.name_space + "/" + workload.name);
}

const Finding* chosen_finding(const std::optional<std::string>& workload,
                              const std::vector<Finding>& findings) {
  const Finding* chosen = nullptr;
  for (const Finding& finding : findings) {
    const bool is_wanted = !workload || is_named(finding.workload, *workload);
    if (is_wanted && (chosen == nullptr || finding.severity > chosen->severity)) {
      chosen = &finding;
    }
  }
  return chosen;
}

void write_script(const std::string& path, const std::string& script) {
  write_whole(path, script);
  // Where the file system has no such bit, `bash FILE` still runs it.
  std::error_code ignored;
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add, ignored);
}

}  // namespace

void check_finding_trace_paths(const std::vector<std::string>& paths,
                               const std::vector<std::string>& inputs) {
  for (const std::string& path : paths) {
    check_ending(path);
    check_writable(path);
    require_not_an_input(path, inputs);
  }
}

std::size_t release_to_trace(const std::optional<std::string>& workload,
                             const std::vector<cluster::ManifestsResult>& results) {
  const auto gravest = std::ranges::max_element(results, {}, [&](const cluster::ManifestsResult& result) {
    const Finding* finding = chosen_finding(workload, result.report.findings);
    return finding == nullptr ? std::nullopt : std::optional(finding->severity);
  });
  return static_cast<std::size_t>(gravest - results.begin());
}

void write_finding_traces(const std::vector<std::string>& paths, const std::optional<std::string>& workload,
                          const cluster::Objects& objects, const cluster::ManifestOptions& options,
                          const cluster::ManifestsResult& result) {
  const Finding* finding = chosen_finding(workload, result.report.findings);
  if (finding == nullptr) {
    report_no_trace(paths, workload);
    return;
  }
  const counterexamples::TraceSubject subject = reports::trace_subject(*finding, result);
  std::vector<std::string> written;
  for (const std::string& path : paths) {
    if (!path.ends_with(script_ending)) {
      counterexamples::export_trace(path, finding->trace, subject, {});
    } else if (finding->why_no_script.empty()) {
      write_script(path, cluster::apply::is_judged_here(*finding)
                             ? cluster::reproduce::apply_script_for(*finding, objects, options.old)
                             : cluster::reproduce::script_for(*finding, cluster::with_admitted_pods(objects),
                                                              options));
    } else {
      print_error(fmt::format("trawl: did not write {}, since no script can try {}: {}\n", printable(path),
                              printable(subject.property), printable(finding->why_no_script)));
      continue;
    }
    written.push_back(printable(path));
  }
  if (!written.empty()) {
    print_error(fmt::format("trawl: wrote the trace of {} to {}\n", printable(subject.property),
                            fmt::join(written, ", ")));
  }
}

}  // namespace trawl::cli
