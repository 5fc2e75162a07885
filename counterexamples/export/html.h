#pragma once

#include <string>

#include "counterexamples/export/export.h"

namespace trawl::counterexamples {

/// One page that needs no other file and no network. It holds the source lines next to each step.
std::string trace_html(const Trace& trace, const TraceSubject& subject);

}  // namespace trawl::counterexamples
