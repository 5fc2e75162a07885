// The limit on the paths of one step, which every engine enforces alike.
#pragma once

#include <cstdint>

#include "model/base/limits.h"
#include "support/diagnostic.h"

namespace trawl::model {

/// `step`, an action or `init`, has more paths from one state than the limit.
class TooManyOutcomes : public InputError {
 public:
  explicit TooManyOutcomes(Span step);
};

/// Counts the paths of one step from one state.
class OutcomeCount {
 public:
  explicit OutcomeCount(const Span& step) : step_(step) {}

  /// Throws TooManyOutcomes past the limit.
  void add() {
    if (++count_ > limits::outcomes) {
      throw TooManyOutcomes(step_);
    }
  }

 private:
  const Span& step_;
  std::uint64_t count_ = 0;
};

}  // namespace trawl::model
