// Why a run is stuck, or goes round for ever.
#pragma once

#include <string>
#include <vector>

#include "counterexamples/narrate/naming.h"
#include "counterexamples/replay/replay.h"

namespace trawl::counterexamples {

/// Why each instance cannot, or need not, run in a quiescent state. Those of one action with one reason are
/// merged.
std::vector<Waiting> waiting_instances(Stepper& stepper, const Bits& state, IdentityNames& names);

/// What the loop of a replayed lasso depends on that fairness does not rule out.
std::vector<std::string> loop_remarks(Stepper& stepper, const ir::Path& path, const Replay& replay,
                                      IdentityNames& names);

/// What to do about a violation of a `stops` or a built-in property, which the model may not have asked for.
std::string advice_on(const ir::Property& property);

}  // namespace trawl::counterexamples
