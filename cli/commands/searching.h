// How the commands that make many searches of a model begin.
#pragma once

#include "cli/files/trace_files.h"
#include "cli/flags/model_flags.h"
#include "cli/process/progress_line.h"

namespace trawl::cli {

/// Reads the first model, and gives what `search` makes of the request, with its progress shown meanwhile.
template <typename Search>
auto search_first_model(Invocation& invocation, const Search& search) {
  verify::CheckRequest& request = invocation.request;
  request.source = model::read_source(invocation.paths.front());
  check_trace_paths(invocation.traces, invocation.paths);
  const ProgressLine progress(request.search);
  return search(request);
}

}  // namespace trawl::cli
