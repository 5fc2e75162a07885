// A trace as a picture that GitHub draws.
#pragma once

#include <string>

#include "counterexamples/story/story.h"

namespace trawl::counterexamples {

/// A Mermaid sequence diagram. If Mermaid would refuse one so large, the earliest steps are left out.
std::string trace_mermaid(const Trace& trace, const RunFacts& facts, const Story& story);

}  // namespace trawl::counterexamples
