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
#include <utility>

namespace trawl::checker {
namespace {

using model::Word;
using model::word_bits;

constexpr unsigned id_bits = TreeShape::leaf_bits;
constexpr Word id_mask = model::low_mask(id_bits);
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

}  // namespace

NodeTable::NodeTable(TreeShape shape, const RowTable* flat, MemoryBudget& budget)
    : shape_(std::move(shape)), flat_(flat), budget_(budget), values_(1, Thrift::Memory, budget) {
  const Word zero = 0;
  values_.append(&zero);
}

StateCodec::StateCodec(NodeTable& nodes)
    : nodes_(nodes),
      flat_(nodes.flat_),
      leaf_count_(nodes.shape_.leaf_count()),
      words_((leaf_count_ + 1) / 2),
      // The spare lines keep other threads' data away from words that change all the time.
      state_(words_ + 2 * cache_line_bytes / sizeof(Word)),
      decoded_(whole_lanes(2 * leaf_count_)),
      batch_(nodes.values_),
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
  follows_queue_ = false;
  Cell* const row = decoded_.data();
  const auto split = [row](Node node, Word value) {
    row[node.left] = static_cast<Cell>(value);
    row[node.right] = static_cast<Cell>(value >> id_bits);
  };
  split(root_, key);
  for (std::size_t index = inner_nodes_.size(); index-- > 0;) {
    const Node node = inner_nodes_[index];
    split(node, nodes_.values_.unpacked_word(row[node.place]));
  }
  std::memcpy(state_.data(), row, leaf_count_ * sizeof(Cell));
}

void StateCodec::expect(StateKey soon, StateKey later) const {
  assert(is_tree());
  const TreeShape& shape = nodes_.shape_;
  const RowTable& values = nodes_.values_;
  for (const auto& [child, shift] : {std::pair(root_.left, 0U), std::pair(root_.right, id_bits)}) {
    if (child < leaf_count_) {
      continue;
    }
    __builtin_prefetch(&values.unpacked_word(later >> shift & id_mask));
    const Word value = values.unpacked_word(soon >> shift & id_mask);
    if (shape[child].left >= leaf_count_) {
      __builtin_prefetch(&values.unpacked_word(value & id_mask));
    }
    if (shape[child].right >= leaf_count_) {
      __builtin_prefetch(&values.unpacked_word(value >> id_bits));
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
  assert(is_tree() && queued_ < queue_size);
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
  for (std::size_t leaf = 0; leaf < leaf_count_; ++leaf) {
    changed_[leaf] =
        side_by_side(std::exchange(changed_leaves_[0][leaf], 0), std::exchange(changed_leaves_[1][leaf], 0));
  }
  for (const Node& node : inner_nodes_) {
    changed_[node.place] = changed_[node.left] | changed_[node.right];
    look_in_cache(node, changed_[node.place]);
    if (miss_count_ >= (node.ends_height ? 1 : most_waiting_misses)) {
      intern_misses();
    }
  }
  for (std::size_t number = 0; number < count; ++number) {
    const Cell* const row = &rows_[number * decoded_.size()];
    keys_[number] = side_by_side(row[root_.left], row[root_.right]);
  }
  if (follows_queue_) {
    std::copy_n(&rows_[(count - 1) * decoded_.size()], decoded_.size(), decoded_.begin());
  }
  return std::span(keys_).first(count);
}

/// Gives `node` its id in the rows of `states`, or notes a miss.
inline void StateCodec::look_in_cache(const Node& node, StateSet states) {
  const auto [place, left, right, ends_height] = node;
  const std::size_t row_cells = decoded_.size();
  Cell* const rows = rows_.data();
  const Remembered* const cache = cache_.data();
  Miss* miss = &misses_[miss_count_];
  for (; states != 0; states &= states - 1) {
    Cell* const row = rows + static_cast<std::size_t>(std::countr_zero(states)) * row_cells;
    const Word value = side_by_side(row[left], row[right]);
    const Remembered known = cache[cache_place(value)];
    row[place] = known.id;
    miss->value = value;
    miss->cell = row + place;
    miss += static_cast<std::size_t>(known.value != value);
  }
  miss_count_ = static_cast<std::size_t>(miss - misses_.data());
}

void StateCodec::intern_misses() {
  const std::span<const Miss> misses = std::span(misses_).first(std::exchange(miss_count_, 0));
  for (const Miss& miss : misses) {
    batch_.push(miss.value);
  }
  const std::uint32_t* id = batch_.insert().data();
  for (const Miss& miss : misses) {
    *miss.cell = *id;
    cache_[cache_place(miss.value)] = {miss.value, *id++};
  }
}

}  // namespace trawl::checker
