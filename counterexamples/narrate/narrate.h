// Turns a path of choices into a trace that people can read.
#pragma once

#include "counterexamples/narrate/trace.h"
#include "counterexamples/replay/replay.h"

namespace trawl::counterexamples {

/// Replays the path and tells its story. The program must not need constraints; the trace's `values` are left
/// to the caller. Throws std::logic_error if the path does not replay.
Trace narrate(const ir::Program& program, const ir::Path& path, const PathClaim& claim);

}  // namespace trawl::counterexamples
