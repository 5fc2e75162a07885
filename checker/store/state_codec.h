// Gives every state a name of one word, exactly. See docs/internals/store.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "checker/store/flat_table.h"
#include "checker/store/slot_table.h"
#include "checker/store/tree_shape.h"
#include "checker/store/word_array.h"

namespace trawl::checker {

/// Two states are equal exactly when their keys are. A state of one word is its own key; the key of a wider
/// one depends on the order in which threads met it or its parts, so never break a tie on keys.
using StateKey = model::Word;

/// The parts that wide states are made of, each stored once. Threads share it through their codecs.
class NodeTable {
 public:
  /// With `flat`, states have no parts, and their keys are their numbers there.
  NodeTable(TreeShape shape, const FlatTable* flat, MemoryBudget& budget);

  /// With the ids that threads have set aside.
  [[nodiscard]] std::uint64_t size() const { return values_.size(); }

 private:
  friend class StateCodec;

  TreeShape shape_;
  const FlatTable* flat_;
  MemoryBudget& budget_;
  /// Each entry is the high half of a node's scrambled value, and its id.
  SlotTable index_;
  /// By id. Id 0 is the value 0, and is not in the index.
  WordArray values_;
};

/// Turns states into keys and back. One for each thread. After std::bad_alloc it can only decode.
/// In a flat store only stored states have keys: encoding is for when nobody adds, and gives
/// `FlatTable::absent` for any other state.
class StateCodec {
 public:
  explicit StateCodec(NodeTable& nodes);

  /// The state that has `key`, valid until the next `decode`.
  const model::Word* decode(StateKey key) {
    if (is_narrow()) {
      state_[0] = key;
    } else if (flat_ != nullptr) {
      return flat_->state(key);
    } else {
      decode_tree(key);
    }
    return state_.data();
  }

  /// Starts to fetch the parts of wide states that will be decoded in a few calls, and in a few more.
  void expect(StateKey soon, StateKey later) const;

  /// Queues a copy of a wide state, so that the cache misses of many overlap. It is quickest if the state
  /// differs little from the one last decoded. Returns whether the queue is full, and must be encoded.
  [[nodiscard]] bool enqueue(const model::Word* state);
  /// The keys of the queued states, valid until the next call. Empties the queue. Throws std::bad_alloc.
  std::span<const StateKey> encode_queue();

  /// Writes the key of each of `states` to `keys`. The queue must be empty. Throws std::bad_alloc.
  void encode(std::span<const model::Word* const> states, StateKey* keys);
  StateKey encode(const model::Word* state);

  /// Whether a state is its own key.
  [[nodiscard]] bool is_narrow() const { return words_ == 1; }

 private:
  /// What a place of the tree holds: the bits of a leaf, or the id of a node's value.
  using Cell = std::uint32_t;
  /// A bit for each state of the queue.
  using StateSet = model::Word;

  static constexpr std::size_t queue_size = model::word_bits;
  static constexpr std::size_t most_waiting_misses = 192;

  struct Node {
    std::uint32_t place;
    std::uint32_t left;
    std::uint32_t right;
    /// Whether the next node may need this one's id.
    bool ends_height;
  };

  /// A value that was not in the cache, and where its id goes.
  struct Miss {
    model::Word value;
    Cell* cell;
    /// The start of the line of the index to read next, or the slot to claim.
    std::size_t slot;
  };

  /// A list with room for all, so that it can be added to without a branch.
  struct Misses {
    void add_if(bool condition, const Miss& miss) {
      items[count] = miss;
      count += condition ? 1 : 0;
    }
    /// Empties the list. Each of what it returns may be added again once it has been read.
    std::span<Miss> take() { return std::span(items).first(std::exchange(count, 0)); }

    std::array<Miss, most_waiting_misses + queue_size> items{};
    std::uint16_t count = 0;
  };

  struct Remembered {
    model::Word value = 0;
    Cell id = 0;
  };

  void decode_tree(StateKey key);
  void prepare_to_encode();
  void look_in_cache(const Node& node, StateSet states);
  void intern_misses();
  void read_lines(Slots slots, std::span<const Miss> misses);
  void claim_slots(const SlotTable::Visit& visit);
  void confirm_matches(const SlotTable::Visit& visit);
  void settle(const Miss& miss, Cell id);
  bool try_to_add(const SlotTable::Visit& visit, std::size_t slot, model::Word value);
  Cell intern(const SlotTable::Visit& visit, model::Word value);

  NodeTable& nodes_;
  const FlatTable* flat_;
  SlotTable::Handle handle_;
  std::size_t leaf_count_;
  std::size_t words_;
  /// All but the root, lowest first.
  std::vector<Node> inner_nodes_;
  Node root_;
  /// The decoded state, and its row: a cell for each place.
  model::Bits state_;
  std::vector<Cell> decoded_;

  /// One for each state of the queue.
  std::vector<Cell> rows_;
  /// Instead of rows, for a flat store.
  model::Bits whole_states_;
  std::size_t queued_ = 0;
  /// For each half of the queue and each leaf, the states that differ there from the one then decoded.
  std::array<std::vector<Cell>, 2> changed_leaves_;
  /// The same for each place, and the whole queue.
  std::vector<StateSet> changed_;
  /// The misses, by what is to be done next for them.
  Misses to_read_;
  Misses to_claim_;
  Misses to_confirm_;
  std::array<StateKey, queue_size> keys_{};
  Charge charge_;
  std::vector<Remembered> cache_;
  /// The ids that this thread has set aside.
  std::uint64_t next_id_ = 0;
  std::uint64_t end_of_ids_ = 0;
};

}  // namespace trawl::checker
