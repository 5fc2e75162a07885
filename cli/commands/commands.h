#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags/exit_code.h"
#include "verify/simulate.h"

namespace trawl::cli {

/// `--checkpoint`, `--checkpoint-every` and `--resume`.
struct CheckpointRequest {
  std::optional<std::string> path;
  std::optional<std::chrono::nanoseconds> interval;
  bool resumes = false;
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
  CheckpointRequest checkpoint;
};

ExitCode run_check(Invocation invocation);
ExitCode run_solve(Invocation invocation);
ExitCode run_test(const Invocation& invocation);
ExitCode run_replay(Invocation invocation);
ExitCode run_explain(Invocation invocation);
ExitCode run_review(Invocation invocation);
ExitCode run_simulate(Invocation invocation);

ExitCode exit_code_of(verify::Verdict verdict);
/// What `check` prints.
std::string check_report(const verify::CheckReport& report, Format format);

}  // namespace trawl::cli
