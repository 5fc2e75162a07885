#pragma once

#include "counterexamples/replay/run_monitor.h"
#include "verify/check.h"

namespace trawl::verify {

/// Null for `no_errors`, and for a name that the program does not have.
const ir::Property* find_property(const ir::Program& program, const std::string& name);

/// Replays a run, and gives `report` its story and its saved form. `model` is what the request compiles to
/// with its symbolic values fixed and its timers ticking.
void attach_trace(const CheckRequest& request, const model::Model& model,
                  const counterexamples::Counterexample& run, PropertyReport& report);

}  // namespace trawl::verify
