#pragma once

#include <nlohmann/json_fwd.hpp>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// The `trace` of a property in a JSON report.
nlohmann::ordered_json trace_json(const Trace& trace);

}  // namespace trawl::counterexamples
