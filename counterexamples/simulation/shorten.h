// Shortens the counterexample of a random run, which is mostly steps that do not matter.
#pragma once

#include <atomic>

#include "counterexamples/replay/run_monitor.h"

namespace trawl::counterexamples {

/// A counterexample to the same property with fewer steps, though perhaps not the fewest. The effort is
/// bounded, and `stop` ends it sooner.
Counterexample shorten(const ir::Program& program, Counterexample counterexample,
                       const std::atomic<bool>* stop);

}  // namespace trawl::counterexamples
