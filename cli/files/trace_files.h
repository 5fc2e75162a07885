// The files that `--trace`, `--traces` and `--graph` ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/test.h"

namespace trawl::cli {

/// Throws InputError if `path` is one of the inputs, under whatever name.
void require_not_an_input(const std::string& path, const std::vector<std::string>& inputs);
/// Throws InputError if a path names no format, cannot be written, or is one of the inputs.
void check_trace_paths(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);

/// Says on standard error that there is no trace, or none of `owner`, and which of the paths still hold a
/// file from an earlier run.
void report_no_trace(const std::vector<std::string>& paths, const std::optional<std::string>& owner = {});

/// Writes the trace of the first property that has one to every path, and says so on standard error.
void write_traces(const std::vector<std::string>& paths, const verify::CheckReport& report);

/// Makes the folder of `--traces`. Throws InputError if it cannot.
void make_trace_folder(const std::string& folder);
/// Says on standard error which files in `folder` have this ending but are not among the names just
/// `written`.
void report_old_files(const std::string& folder, const std::string& ending,
                      const std::vector<std::string>& written);
/// Saves the trace of each unmet expectation there, and says so on standard error.
void keep_traces(const std::string& folder, const verify::TestReport& report);

/// Throws InputError if the path is bad or among `traces`, or the model too large, and then leaves the file
/// as it was.
void write_state_graph(const std::string& path, const std::vector<std::string>& traces,
                       const verify::CheckRequest& request);

}  // namespace trawl::cli
