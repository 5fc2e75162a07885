#pragma once

#include <cstdint>
#include <vector>

#include "checker/store/state_store.h"

namespace trawl::checker {

/// The way back from states to their numbers, in batches. One for each thread, and none may exist while the
/// store is reshaped. It throws std::bad_alloc.
class StateFinder {
 public:
  /// It is quickest if each state differs little from the one that `codec` last decoded.
  StateFinder(StateStore& store, StateCodec& codec);

  void enqueue(const model::Word* state) {
    if (!codec_.is_tree()) {
      batch_.push(state);
      find_if_full();
    } else if (codec_.enqueue(state)) {
      push_keys();
    }
  }
  /// The number of each queued state, or `RowTable::absent` if it is not stored. Empties the queue.
  std::vector<std::uint32_t> take_numbers();

 private:
  void find_if_full() {
    if (batch_.is_full()) {
      find();
    }
  }
  void push_keys();
  void find();

  StateCodec& codec_;
  RowBatch batch_;
  /// The queue is these, then the batch, and then the codec's.
  std::vector<std::uint32_t> numbers_;
};

}  // namespace trawl::checker
