// One run: starts the controller, takes the test's steps, and waits for each to settle.
// docs/internals/run.md says how that is told, even on a busy machine.
#pragma once

#include "live/runs/outcome.h"
#include "live/runs/rig.h"

namespace trawl::live {

struct RunRequest {
  const std::vector<std::string>& command;
  const Plan& plan;
  /// It has no runs until the first without a fault has ended.
  const Reference& reference;
  /// The calm after which a stage that has not ended as expected is taken to be over.
  Duration patience{};
  /// The calm that a controller is given to act on a fault.
  Duration linger{};
  /// Whether a step that has a timeout of its own is given all of it.
  bool is_thorough = false;
  /// A stage that gets all the patience, even if it ends as expected.
  std::optional<std::size_t> slow_stage;
};

/// For a controller that tries a failed write again after this long.
constexpr Duration linger_after(Duration retry_delay) {
  return retry_delay * 3 / 2 + std::chrono::milliseconds(50);
}

/// A run without a fault goes on where it differs from the reference. Throws as the rig does.
Outcome run_once(Rig& rig, const RunRequest& request);

}  // namespace trawl::live
