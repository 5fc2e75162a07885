#include "counterexamples/export.h"

#include <fmt/format.h>

#include "counterexamples/files.h"
#include "counterexamples/trace_markdown.h"
#include "counterexamples/trace_text.h"
#include "model/diagnostic.h"

namespace trawl::counterexamples {

void check_trace_path(const std::string& path) {
  if (!path.ends_with(".txt") && !path.ends_with(".md") && !path.ends_with(".json")) {
    throw model::InputError({{}, fmt::format("the ending of '{}' names no format", model::printable(path))});
  }
  check_writable(path);
}

void export_trace(const std::string& path, const Trace& trace, const Subject& /*subject*/,
                  const SavedTraceWriter& saved_trace) {
  check_trace_path(path);
  if (path.ends_with(".json")) {
    write_whole(path, saved_trace());
  } else {
    write_whole(path, path.ends_with(".md") ? trace_markdown(trace) : trace_text(trace));
  }
}

}  // namespace trawl::counterexamples
