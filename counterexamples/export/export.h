// Writes a trace to a file, in the format that the file's ending names.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// Gives the text of a `.json` file, which needs more than a Trace holds. Called only for that ending.
using SavedTraceWriter = std::function<std::string()>;

/// Throws InputError unless the ending names a format and the file could be written. Call it before a search.
void check_trace_path(const std::string& path);

/// Writes the file whole or not at all. Throws InputError when it cannot.
void export_trace(const std::string& path, const Trace& trace, const TraceSubject& subject,
                  const SavedTraceWriter& saved_trace);

}  // namespace trawl::counterexamples
