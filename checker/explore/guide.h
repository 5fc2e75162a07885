// What the explorer sees of partial-order reduction.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "checker/explore/expander.h"

namespace trawl::checker {

/// Thins out the steps from each state. One for each thread.
class Reducer {
 public:
  virtual ~Reducer() = default;

  /// As `Expander::expand`, but it may leave out steps that change the state.
  virtual bool expand(Expander& expander, const ir::Word* state,
                      const std::function<void(Steps)>& receive) = 0;
};

/// Steers one exploration.
class Guide {
 public:
  virtual ~Guide() = default;

  /// Null to take every step.
  virtual std::unique_ptr<Reducer> new_reducer() = 0;
  /// Called when a level has been closed and no thread is at work. Returns whether to expand it. Throws
  /// std::bad_alloc.
  virtual bool begin_level() = 0;
};

}  // namespace trawl::checker
