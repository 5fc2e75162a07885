// The files that `--trace` asks of `manifests`: one finding's trace, or a script that reproduces it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/ignoring/result.h"

namespace trawl::cli {

/// Throws InputError if a path names no format, cannot be written, or is among the inputs.
void check_finding_trace_paths(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);

/// The index of the one that has the finding to trace.
std::size_t release_to_trace(const std::optional<std::string>& workload,
                             const std::vector<cluster::ManifestsResult>& results);

/// Writes the trace of the first error, or else the first warning, of `workload` or of any, and says so on
/// standard error.
void write_finding_traces(const std::vector<std::string>& paths, const std::optional<std::string>& workload,
                          const cluster::Objects& objects, const cluster::ManifestOptions& options,
                          const cluster::ManifestsResult& result);

}  // namespace trawl::cli
