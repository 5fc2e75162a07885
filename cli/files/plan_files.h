// The files that `trawl run` writes of its findings.
#pragma once

#include <string>
#include <vector>

#include "live/sweep/result.h"

namespace trawl::cli {

/// Throws InputError if a path names no format, cannot be written, or is among the inputs.
void check_run_trace_paths(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);

/// Writes the story of the first finding or, to a `.json` file, its plan.
void write_run_traces(const std::vector<std::string>& paths, const live::SweepResult& result);

/// Writes the plan of each finding that is not ignored, and notes its path there. A folder that cannot be
/// written is reported on standard error, and costs no finding.
void write_plans(const std::string& folder, live::SweepResult& result);

}  // namespace trawl::cli
