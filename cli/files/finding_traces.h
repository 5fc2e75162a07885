// The files that `--trace` asks of `manifests`: one finding's trace, or a script that reproduces it.
#pragma once

#include <string>
#include <vector>

#include "cli/manifests/command.h"
#include "cli/manifests/result.h"

namespace trawl::cli {

/// Throws InputError if a path names no format, cannot be written, or is among the inputs.
void check_finding_trace_paths(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);

/// For the first error, or else the first warning. It says so on standard error.
void write_finding_traces(const ManifestsRequest& request, const cluster::Objects& objects,
                          const ManifestsResult& result);

}  // namespace trawl::cli
