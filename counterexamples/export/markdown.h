// GitHub's Markdown. In all of it, what users wrote stays plain text.
#pragma once

#include <string>
#include <string_view>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// What went wrong, a sequence diagram and the steps. It has no heading, so that it can go under any.
std::string trace_markdown(const Trace& trace);

/// One line of prose, safe in a paragraph, a heading or a table's cell.
std::string markdown_text(std::string_view text);

/// The same for a name or a value, as code.
std::string markdown_code(std::string_view text);

/// A fenced block that nothing in `text` can close.
std::string markdown_block(std::string_view language, std::string_view text);

}  // namespace trawl::counterexamples
