#pragma once

#include <vector>

#include "checker/explore/safety_monitor.h"

namespace trawl::checker {

/// All that expanding some states has shown, besides their successors. Merging gives the same, however the
/// states were shared out among threads, processes or runs.
struct Tally {
  /// Of no program; for reading one into.
  Tally() = default;
  explicit Tally(const ir::Program& program);

  void merge(const Tally& other);
  /// Adds what one thread has seen.
  void merge(const SafetyMonitor& judge, const Expander& expander);

  Observations observations;
  std::vector<bool> actions_ran;
  std::vector<bool> premises_held;
};

}  // namespace trawl::checker
