// Tree compression, after Laarman, van de Pol and Weber. The value of a node is its two children side by
// side: a leaf as its own 32 bits, a node as the id of its value. The root's value is the key. A value has
// one id wherever it occurs, and keeps it.
//
// Nothing predicts where a state has changed, so the work goes node by node over a whole queue of states, and
// seldom branches on one of them.
#include "checker/store/state_codec.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <new>
#include <utility>

namespace trawl::checker {
namespace {

using model::Word;
using model::word_bits;

constexpr unsigned id_bits = TreeShape::leaf_bits;
constexpr Word id_mask = model::low_mask(id_bits);
constexpr std::uint64_t ids_at_a_time = 512;
constexpr unsigned cache_log_size = 14;

static_assert(std::endian::native == std::endian::little, "leaves are copied from words as bytes");

/// Four cells, which GCC and Clang compare at once.
using Lanes [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::size_t lane_count = sizeof(Lanes) / sizeof(std::uint32_t);

Lanes lanes_at(const std::uint32_t* cells) {
  Lanes lanes;
  std::memcpy(&lanes, cells, sizeof lanes);
  return lanes;
}

constexpr std::size_t whole_lanes(std::size_t cells) {
  return (cells + lane_count - 1) / lane_count * lane_count;
}

constexpr Word side_by_side(std::uint32_t low, std::uint32_t high) {
  return low | Word{high} << id_bits;
}

constexpr std::size_t cache_place(Word value) {
  constexpr Word odd_multiplier = 0xd6e8feb86659fd93;
  return value * odd_multiplier >> (word_bits - cache_log_size);
}

constexpr Word tag_of(Word value) {
  return scramble(value) & ~id_mask;
}

}  // namespace

NodeTable::NodeTable(TreeShape shape, const FlatTable* flat, MemoryBudget& budget)
    : shape_(std::move(shape)),
      flat_(flat),
      budget_(budget),
      index_(budget, word_bits - id_bits, Thrift::Memory),
      values_(budget) {
  values_.extend(1);
}

StateCodec::StateCodec(NodeTable& nodes)
    : nodes_(nodes),
      flat_(nodes.flat_),
      handle_(nodes.index_),
      leaf_count_(nodes.shape_.leaf_count()),
      words_((leaf_count_ + 1) / 2),
      // The spare lines keep other threads' data away from words that change all the time.
      state_(words_ + 2 * Slots::line_slots),
      decoded_(whole_lanes(2 * leaf_count_)),
      charge_(nodes.budget_) {
  decoded_.reserve(decoded_.size() + 2 * cache_line_bytes / sizeof(Cell));
  const TreeShape& shape = nodes.shape_;
  for (std::uint32_t place = shape.leaf_count(); place <= shape.root(); ++place) {
    inner_nodes_.push_back({place, shape[place].left, shape[place].right, false});
  }
  std::ranges::stable_sort(inner_nodes_, {}, [&](const Node& node) { return shape[node.place].height; });
  for (std::size_t index = 0; index + 1 < inner_nodes_.size(); ++index) {
    Node& node = inner_nodes_[index];
    node.ends_height = shape[node.place].height != shape[inner_nodes_[index + 1].place].height;
  }
  root_ = inner_nodes_.back();
  inner_nodes_.pop_back();
}

void StateCodec::decode_tree(StateKey key) {
  Cell* const row = decoded_.data();
  const auto split = [row](Node node, Word value) {
    row[node.left] = static_cast<Cell>(value);
    row[node.right] = static_cast<Cell>(value >> id_bits);
  };
  split(root_, key);
  for (std::size_t index = inner_nodes_.size(); index-- > 0;) {
    const Node node = inner_nodes_[index];
    split(node, nodes_.values_[row[node.place]]);
  }
  std::memcpy(state_.data(), row, leaf_count_ * sizeof(Cell));
}

void StateCodec::expect(StateKey soon, StateKey later) const {
  assert(!is_narrow() && flat_ == nullptr);
  const TreeShape& shape = nodes_.shape_;
  const WordArray& values = nodes_.values_;
  for (const auto& [child, shift] : {std::pair(root_.left, 0U), std::pair(root_.right, id_bits)}) {
    if (child < leaf_count_) {
      continue;
    }
    __builtin_prefetch(&values[later >> shift & id_mask]);
    const Word value = values[soon >> shift & id_mask];
    if (shape[child].left >= leaf_count_) {
      __builtin_prefetch(&values[value & id_mask]);
    }
    if (shape[child].right >= leaf_count_) {
      __builtin_prefetch(&values[value >> id_bits]);
    }
  }
}

StateKey StateCodec::encode(const Word* state) {
  StateKey key = 0;
  encode({&state, 1}, &key);
  return key;
}

void StateCodec::encode(std::span<const Word* const> states, StateKey* keys) {
  if (is_narrow()) {
    std::ranges::transform(states, keys, [](const Word* state) { return *state; });
    return;
  }
  assert(queued_ == 0);
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (enqueue(states[index]) || index + 1 == states.size()) {
      keys = std::ranges::copy(encode_queue(), keys).out;
    }
  }
}

/// Not done at construction, so that states can still be decoded once the memory has run out.
void StateCodec::prepare_to_encode() {
  charge_.add((sizeof(Remembered) << cache_log_size) + queue_size * decoded_.size() * sizeof(Cell));
  rows_.resize(queue_size * decoded_.size());
  changed_leaves_.fill(std::vector<Cell>(whole_lanes(leaf_count_)));
  changed_.resize(decoded_.size());
  cache_.resize(std::size_t{1} << cache_log_size);
}

bool StateCodec::enqueue(const Word* state) {
  assert(!is_narrow() && queued_ < queue_size);
  if (flat_ != nullptr) {
    whole_states_.resize(queue_size * words_);
    std::copy_n(state, words_, &whole_states_[queued_ * words_]);
    return ++queued_ == queue_size;
  }
  if (cache_.empty()) {
    prepare_to_encode();
  }
  const std::size_t leaves = leaf_count_;
  const Cell* const decoded = decoded_.data();
  Cell* const row = &rows_[queued_ * decoded_.size()];
  Cell* const changed = changed_leaves_[queued_ / id_bits].data();
  const Cell bit = Cell{1} << queued_ % id_bits;
  std::memcpy(row, state, leaves * sizeof(Cell));
  std::memcpy(row + leaves, decoded + leaves, leaves * sizeof(Cell));
  for (std::size_t leaf = 0; leaf < leaves; leaf += lane_count) {
    const auto differs = std::bit_cast<Lanes>(lanes_at(row + leaf) != lanes_at(decoded + leaf));
    const Lanes states = lanes_at(changed + leaf) | (differs & bit);
    std::memcpy(changed + leaf, &states, sizeof states);
  }
  return ++queued_ == queue_size;
}

std::span<const StateKey> StateCodec::encode_queue() {
  const std::size_t count = std::exchange(queued_, 0);
  if (count == 0) {
    return {};
  }
  if (flat_ != nullptr) {
    flat_->look_up(std::span(whole_states_).first(count * words_), keys_.data());
    return std::span(keys_).first(count);
  }
  for (std::size_t leaf = 0; leaf < leaf_count_; ++leaf) {
    changed_[leaf] =
        side_by_side(std::exchange(changed_leaves_[0][leaf], 0), std::exchange(changed_leaves_[1][leaf], 0));
  }
  for (const Node& node : inner_nodes_) {
    changed_[node.place] = changed_[node.left] | changed_[node.right];
    look_in_cache(node, changed_[node.place]);
    if (to_read_.count >= (node.ends_height ? 1 : most_waiting_misses)) {
      intern_misses();
    }
  }
  for (std::size_t number = 0; number < count; ++number) {
    const Cell* const row = &rows_[number * decoded_.size()];
    keys_[number] = side_by_side(row[root_.left], row[root_.right]);
  }
  return std::span(keys_).first(count);
}

/// Gives `node` its id in the rows of `states`, or notes a miss.
inline void StateCodec::look_in_cache(const Node& node, StateSet states) {
  const auto [place, left, right, ends_height] = node;
  const std::size_t row_cells = decoded_.size();
  Cell* const rows = rows_.data();
  const Remembered* const cache = cache_.data();
  Miss* miss = &to_read_.items[to_read_.count];
  for (; states != 0; states &= states - 1) {
    Cell* const row = rows + static_cast<std::size_t>(std::countr_zero(states)) * row_cells;
    const Word value = side_by_side(row[left], row[right]);
    const Remembered known = cache[cache_place(value)];
    row[place] = known.id;
    miss->value = value;
    miss->cell = row + place;
    miss += static_cast<std::size_t>(known.value != value);
  }
  to_read_.count = static_cast<std::uint16_t>(miss - to_read_.items.data());
}

/// It works in rounds that read one line for each, so that their cache misses overlap.
void StateCodec::intern_misses() {
  // Empty all three lists first, so that an exception leaves no stale misses for the next call.
  to_claim_.count = 0;
  to_confirm_.count = 0;
  const std::span<Miss> misses = to_read_.take();
  const SlotTable::Visit visit(handle_, misses.size());
  const Slots slots = visit.slots();
  for (Miss& miss : misses) {
    miss.slot = slots.home(tag_of(miss.value));
    slots.prefetch_slot(miss.slot);
  }
  for (std::span<Miss> unread = misses; !unread.empty(); unread = to_read_.take()) {
    read_lines(slots, unread);
  }
  claim_slots(visit);
  confirm_matches(visit);
}

/// Sorts misses by what their lines hold: their tag, or else a free slot, or neither.
inline void StateCodec::read_lines(Slots slots, std::span<const Miss> misses) {
  for (Miss miss : misses) {
    const auto [least, fill] = slots.match(miss.slot, tag_of(miss.value));
    const bool has_tag = least <= id_mask;
    const Word no_tag = has_tag ? 0 : 1;
    const Word is_full = fill / Slots::line_slots;
    *miss.cell = static_cast<Cell>(least & (no_tag - 1));
    __builtin_prefetch(&nodes_.values_[*miss.cell]);
    to_confirm_.add_if(has_tag, miss);
    miss.slot += fill;
    to_claim_.add_if((no_tag & ~is_full) != 0, miss);
    miss.slot = miss.slot == slots.size() ? 0 : miss.slot;
    slots.prefetch_slot(no_tag * miss.slot);
    to_read_.add_if((no_tag & is_full) != 0, miss);
  }
}

inline void StateCodec::claim_slots(const SlotTable::Visit& visit) {
  const Slots slots = visit.slots();
  for (const Miss& miss : to_claim_.take()) {
    const bool has_claimed =
        miss.value != 0 && slots.at(miss.slot) == 0 && try_to_add(visit, miss.slot, miss.value);
    settle(miss, has_claimed ? static_cast<Cell>(slots.at(miss.slot)) : intern(visit, miss.value));
  }
}

inline void StateCodec::confirm_matches(const SlotTable::Visit& visit) {
  for (const Miss& miss : to_confirm_.take()) {
    const bool is_match = nodes_.values_[*miss.cell] == miss.value;
    settle(miss, is_match ? *miss.cell : intern(visit, miss.value));
  }
}

inline void StateCodec::settle(const Miss& miss, Cell id) {
  *miss.cell = id;
  cache_[cache_place(miss.value)] = {miss.value, id};
}

/// Returns false if another thread takes the slot first.
bool StateCodec::try_to_add(const SlotTable::Visit& visit, std::size_t slot, Word value) {
  if (next_id_ == end_of_ids_) {
    const std::uint64_t first = nodes_.values_.extend(ids_at_a_time);
    if (first + ids_at_a_time > id_mask) {
      throw std::bad_alloc();
    }
    next_id_ = first;
    end_of_ids_ = first + ids_at_a_time;
  }
  // The value is in place before any other thread can learn its id.
  nodes_.values_[next_id_] = value;
  if (visit.slots().claim(slot, tag_of(value) | next_id_) != 0) {
    return false;
  }
  visit.count_added(1);
  ++next_id_;
  return true;
}

/// The plain way, for when tags collide or a slot is taken meanwhile.
StateCodec::Cell StateCodec::intern(const SlotTable::Visit& visit, Word value) {
  if (value == 0) {
    return 0;
  }
  const Slots slots = visit.slots();
  const Word tag = tag_of(value);
  for (std::size_t slot = slots.home(tag);; slot = slots.after(slot)) {
    const bool is_added = slots.at(slot) == 0 && try_to_add(visit, slot, value);
    const Word entry = slots.at(slot);
    if (is_added || ((entry & ~id_mask) == tag && nodes_.values_[entry & id_mask] == value)) {
      return static_cast<Cell>(entry);
    }
  }
}

}  // namespace trawl::checker
