// A trace as JSON, for programs to read.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// The `trace` of a property in a JSON report.
nlohmann::ordered_json trace_json(const Trace& trace);

// The parts that a saved trace has too.
nlohmann::ordered_json named_json(const std::vector<NamedValue>& values);
nlohmann::ordered_json changes_json(const std::vector<Change>& changes);

}  // namespace trawl::counterexamples
