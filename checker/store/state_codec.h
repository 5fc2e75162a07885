// Gives every state a name of one word, exactly. See docs/internals/store.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "checker/store/slot_table.h"
#include "checker/store/word_array.h"

namespace trawl::checker {

/// Two states are equal exactly when their keys are. A state of one word is its own key; the key of a wider
/// one depends on the order in which threads met its parts, so never break a tie on keys.
using StateKey = model::Word;

/// The parts that wide states are made of, each stored once. Threads share it through their codecs.
class NodeTable {
 public:
  NodeTable(std::size_t state_bits, MemoryBudget& budget);

 private:
  friend class StateCodec;

  std::size_t state_bits_;
  MemoryBudget& budget_;
  /// Each entry is the high half of a node's scrambled value, and its id.
  SlotTable index_;
  /// By id. Id 0 is the value 0, and is not in the index.
  WordArray values_;
};

/// Turns states into keys and back. One for each thread.
class StateCodec {
 public:
  explicit StateCodec(NodeTable& nodes);

  /// The state that has `key`, valid until the next `decode`.
  const model::Word* decode(StateKey key) {
    if (is_narrow()) {
      state_[0] = key;
    } else {
      decode_pair(1, key);
    }
    return state_.data();
  }

  /// Writes the key of each of `states` to `keys`. It is quickest for many states that differ little from the
  /// one last decoded, which it leaves alone. Throws std::bad_alloc.
  void encode(std::span<const model::Word* const> states, StateKey* keys);
  StateKey encode(const model::Word* state);

  /// Whether a state is its own key.
  [[nodiscard]] bool is_narrow() const { return leaf_count_ == 1; }

 private:
  using NodeId = std::uint32_t;

  /// A node in which a state differs from the decoded one.
  struct Change {
    model::Word value;
    std::uint32_t state;
    std::uint32_t position;
    NodeId id;
  };

  struct Remembered {
    model::Word value = 0;
    NodeId id = 0;
  };

  void decode_pair(std::size_t position, model::Word pair);
  void find_changed_leaves(std::uint32_t number, const model::Word* state);
  void find_ids();
  NodeId intern(const SlotTable::Visit& visit, model::Word value);
  void move_changes_up();
  [[nodiscard]] std::size_t leaf_width(std::size_t leaf) const;
  Remembered& remembered(model::Word value);

  NodeTable& nodes_;
  SlotTable::Handle handle_;
  /// A power of two.
  std::size_t leaf_count_;
  std::size_t leaf_bits_;
  /// The decoded state, and the ids of its nodes: the root is position 1, and `n` has `2n` and `2n + 1` below
  /// it.
  model::Bits state_;
  std::vector<NodeId> ids_;
  /// All on one level of the tree, by state and then by position.
  std::vector<Change> changes_;
  std::vector<Change*> misses_;
  Charge charge_;
  std::vector<Remembered> cache_;
  /// The ids that this thread has set aside.
  std::uint64_t next_id_ = 0;
  std::uint64_t end_of_ids_ = 0;
};

}  // namespace trawl::checker
