// A trace as plain text, for terminals and logs.
#pragma once

#include <string>

#include "counterexamples/narrate/trace.h"
#include "support/terminal.h"

namespace trawl::counterexamples {

/// Text is broken at this column unless a terminal is narrower.
inline constexpr std::size_t story_width = 100;

/// The story of a trace, ready to paste into a bug report. An unabridged one also has every change of the
/// state, in the model's own terms.
std::string trace_text(const Trace& trace, const Colours& colours = {}, std::size_t width = story_width);

}  // namespace trawl::counterexamples
