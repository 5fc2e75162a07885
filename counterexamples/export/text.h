// A trace as plain text, for terminals and logs.
#pragma once

#include <string>

#include "counterexamples/narrate/trace.h"
#include "support/terminal.h"

namespace trawl::counterexamples {

/// The story of a trace, ready to paste into a bug report.
std::string trace_text(const Trace& trace, const Colours& colours = {});

}  // namespace trawl::counterexamples
