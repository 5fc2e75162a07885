#pragma once

#include <string>

#include "counterexamples/export/export.h"

namespace trawl::counterexamples {

/// The trace in the Informal Trace Format of Apalache and Quint. docs/traces.md gives the encoding.
std::string trace_itf(const Trace& trace, const TraceSubject& subject);

}  // namespace trawl::counterexamples
