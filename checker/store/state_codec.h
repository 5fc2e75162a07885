// Gives every state a name of one word, exactly. See docs/internals/store.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/store/slot_table.h"
#include "checker/store/tree_shape.h"
#include "checker/store/word_array.h"

namespace trawl::checker {

/// Two states are equal exactly when their keys are. A state of one word is its own key; the key of a wider
/// one depends on the order in which threads met its parts, so never break a tie on keys.
using StateKey = model::Word;

/// The parts that wide states are made of, each stored once. Threads share it through their codecs.
class NodeTable {
 public:
  NodeTable(TreeShape shape, MemoryBudget& budget);

  /// With the ids that threads have set aside.
  [[nodiscard]] std::uint64_t size() const { return values_.size(); }

 private:
  friend class StateCodec;

  TreeShape shape_;
  MemoryBudget& budget_;
  /// Each entry is the high half of a node's scrambled value, and its id.
  SlotTable index_;
  /// By id. Id 0 is the value 0, and is not in the index.
  WordArray values_;
};

/// Turns states into keys and back. One for each thread. After std::bad_alloc it can only decode.
class StateCodec {
 public:
  explicit StateCodec(NodeTable& nodes);

  /// The state that has `key`, valid until the next `decode`.
  const model::Word* decode(StateKey key) {
    if (is_narrow()) {
      state_[0] = key;
    } else {
      decode_node(shape_.root(), key);
    }
    return state_.data();
  }

  /// Writes the key of each of `states` to `keys`. It is quickest for many states that differ little from the
  /// one last decoded, which it leaves alone. Throws std::bad_alloc.
  void encode(std::span<const model::Word* const> states, StateKey* keys);
  StateKey encode(const model::Word* state);

  /// Whether a state is its own key.
  [[nodiscard]] bool is_narrow() const { return words_ == 1; }

 private:
  using NodeId = std::uint32_t;

  /// A node in which a state of the batch differs from the decoded one.
  struct Change {
    std::uint32_t state;
    std::uint32_t node;
  };

  struct Remembered {
    model::Word value = 0;
    NodeId id = 0;
  };

  void decode_node(std::uint32_t node, model::Word value);
  void prepare_to_encode();
  void encode_batch(std::span<const model::Word* const> states, StateKey* keys);
  void find_changed_leaves(std::uint32_t number, const model::Word* state);
  void set_child(std::uint32_t state, std::uint32_t child, NodeId id);
  void pass_up(const std::vector<Change>& changes);
  void prefetch_value(const Slots& slots, model::Word value) const;
  NodeId intern(const SlotTable::Visit& visit, model::Word value);
  [[nodiscard]] std::size_t cell_of(Change change) const;
  Remembered& remembered(model::Word value);

  NodeTable& nodes_;
  const TreeShape& shape_;
  SlotTable::Handle handle_;
  std::size_t words_;
  /// The decoded state, and the value of each of its nodes.
  model::Bits state_;
  std::vector<model::Word> decoded_;

  /// For each state of the batch and each node: whether it has changed, and if so its value.
  std::vector<std::uint8_t> has_changed_;
  std::vector<model::Word> changed_values_;
  /// By the height of the node.
  std::vector<std::vector<Change>> changes_;
  std::vector<Change> misses_;
  Charge charge_;
  std::vector<Remembered> cache_;
  /// The ids that this thread has set aside.
  std::uint64_t next_id_ = 0;
  std::uint64_t end_of_ids_ = 0;
};

}  // namespace trawl::checker
