// Looks for the violation of one property along a run.
#pragma once

#include <optional>
#include <vector>

#include "counterexamples/replay/replay.h"

namespace trawl::counterexamples {

struct Counterexample {
  ir::Path path;
  PathClaim claim;
};

/// Judges one run as it grows. It finds a violation of `progress` only where the run comes to rest, and none
/// of `reachable`.
class RunMonitor {
 public:
  /// `property` is null for `no_errors`; steps that fail are then for the caller to notice.
  RunMonitor(Stepper& stepper, const ir::Property* property);

  [[nodiscard]] const ir::Property* property() const { return property_; }
  /// Begins another run. Only `progress` remembers anything.
  void restart();
  /// What is broken if the run ends in `state`, after a step from `before`, which is null at the start.
  std::optional<PathClaim> observe(const Bits& state, const Bits* before);

 private:
  bool is_bad(std::size_t binding, const Bits& state, const Bits* before);
  bool fails_to_evaluate(const ir::Property& property, const Bits& state, const Bits* before);

  Stepper& stepper_;
  const ir::Property* property_;
  std::vector<ir::Arguments> bindings_;
  /// For each binding, whether the run still owes the goal.
  std::vector<bool> is_owed_;
};

/// The counterexample for a claim that a RunMonitor made at the end of `path`. For `progress` it stands still
/// there.
Counterexample ending_here(ir::Path path, const PathClaim& claim);

/// The run to the first state on the loop of `lasso` that breaks a `final` or a built-in property, if any
/// does.
std::optional<Counterexample> confirmed_part(Stepper& stepper, const ir::Property& property,
                                             const ir::Path& lasso);

/// How many of the `wanted` units can pass at once, or 0. A unit in which a timer expires passes alone, so
/// that properties see the same as they would unit by unit.
std::int64_t units_at_once(Stepper& stepper, const Bits& state, std::int64_t wanted);

/// Whether `replay` accepts it.
bool is_confirmed(Stepper& stepper, const Counterexample& counterexample);

}  // namespace trawl::counterexamples
