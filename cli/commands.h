#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/manifests/report.h"
#include "verify/simulate.h"

namespace trawl::cli {

enum class ExitCode : std::uint8_t {
  Success = 0,
  Violation = 1,
  BadInput = 2,
  Incomplete = 3,
  InternalError = 4
};
enum class Format : std::uint8_t { Text, Json, Markdown, Junit, Sarif };

/// The flags of `manifests`.
struct ManifestsRequest {
  cluster::ManifestOptions options;
  bool fails_on_warning = false;
  std::vector<std::string> ignore_files;
  std::optional<std::string> baseline;
  std::optional<std::string> model_folder;
};

/// What the command line asks for. The request has no source yet.
struct Invocation {
  std::vector<std::string> paths;
  verify::CheckRequest request;
  Format format = Format::Text;
  /// `--trace` and `--graph`.
  std::vector<std::string> traces;
  std::optional<std::string> graph;
  /// `--traces`.
  std::optional<std::string> trace_folder;
  verify::SimulationOptions simulation;
  ManifestsRequest manifests;
};

ExitCode run_check(Invocation invocation);
ExitCode run_solve(Invocation invocation);
ExitCode run_test(const Invocation& invocation);
ExitCode run_replay(Invocation invocation);
ExitCode run_explain(Invocation invocation);
ExitCode run_review(Invocation invocation);
ExitCode run_simulate(Invocation invocation);
ExitCode run_manifests(const Invocation& invocation);

ExitCode exit_code_of(verify::Verdict verdict);
/// What `check` prints.
std::string check_report(const verify::CheckReport& report, Format format);

}  // namespace trawl::cli
