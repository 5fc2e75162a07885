// Finds the counterexample to a `progress` property in a run that has come back to states that it was in.
#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "counterexamples/replay/run_monitor.h"

namespace trawl::counterexamples {

/// A fair lasso that breaks `property` and keeps to `states`, which are those of `run` from its initial one
/// on. The replay accepts it. Gives nothing once `stop`, which may be null, is set.
std::optional<Counterexample> find_bad_loop(const ir::Program& program, const ir::Property& property,
                                            const ir::Path& run, std::span<const Bits> states,
                                            const std::atomic<bool>* stop);

}  // namespace trawl::counterexamples
