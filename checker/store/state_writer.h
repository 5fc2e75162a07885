#pragma once

#include "checker/store/state_store.h"

namespace trawl::checker {

/// Adds states to a store, in batches. One for each thread, and none may exist while the store is reshaped.
/// It throws std::bad_alloc, and the store may then lack some of them.
class StateWriter {
 public:
  /// It is quickest if each state differs little from the one that `codec` last decoded.
  StateWriter(StateStore& store, StateCodec& codec);

  /// The state is in the store by the next `flush` at the latest. Those of one batch may change places.
  void add(const model::Word* state) {
    if (!is_tree_) {
      batch_.push(state);
      insert_if_full();
    } else if (codec_.enqueue(state)) {
      add_queued();
    }
  }
  /// For states of one word, without a branch on `is_wanted`.
  [[gnu::always_inline]] void add_if(bool is_wanted, model::Word state) {
    batch_.push(state, is_wanted);
    insert_if_full();
  }

  void flush();

 private:
  void insert_if_full() {
    if (batch_.is_full()) {
      batch_.insert();
    }
  }
  void add_queued();

  StateCodec& codec_;
  bool is_tree_;
  RowBatch batch_;
};

}  // namespace trawl::checker
