#pragma once

#include "checker/explore/tally.h"

namespace trawl::checker {

/// Work that is done between two levels of an exploration, while nothing else uses its store or its threads.
class Interlude {
 public:
  virtual ~Interlude() = default;

  /// Asked whenever a level has been closed, and is about to be expanded.
  [[nodiscard]] virtual bool is_due() const = 0;
  /// Returns whether the exploration should go on. `tally` is what the levels before the last have shown.
  virtual bool run(const Tally& tally) = 0;
};

}  // namespace trawl::checker
