// Tree compression, after Laarman, van de Pol and Weber. The value of a node is its two children side by
// side: a leaf as its own 32 bits, a node as the id of its value. The root's value is the key. A value has
// one id wherever it occurs, and keeps it.
#include "checker/store/state_codec.h"

#include <algorithm>
#include <bit>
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
constexpr std::size_t batch_size = 32;

}  // namespace

NodeTable::NodeTable(TreeShape shape, MemoryBudget& budget)
    : shape_(std::move(shape)), budget_(budget), index_(budget, word_bits - id_bits), values_(budget) {
  values_.extend(1);
}

StateCodec::StateCodec(NodeTable& nodes)
    : nodes_(nodes),
      shape_(nodes.shape_),
      handle_(nodes.index_),
      words_((shape_.leaf_count() + 1) / 2),
      // The spare lines keep other threads' data away from words that change all the time.
      state_(words_ + 2 * Slots::line_slots),
      decoded_(shape_.root() + 1),
      charge_(nodes.budget_) {}

void StateCodec::decode_node(std::uint32_t node, Word value) {
  const Word difference = value ^ std::exchange(decoded_[node], value);
  for (const unsigned shift : {0U, id_bits}) {
    if ((difference >> shift & id_mask) == 0) {
      continue;
    }
    const std::uint32_t child = shift == 0 ? shape_[node].left : shape_[node].right;
    if (child < shape_.leaf_count()) {
      state_[child / 2] ^= (difference >> shift & id_mask) << (child % 2 * id_bits);
    } else {
      decode_node(child, nodes_.values_[value >> shift & id_mask]);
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
  if (cache_.empty()) {
    prepare_to_encode();
  }
  for (std::size_t done = 0; done < states.size(); done += batch_size) {
    encode_batch(states.subspan(done, std::min(batch_size, states.size() - done)), keys + done);
  }
}

/// Not done at construction, so that states can still be decoded once the memory has run out.
void StateCodec::prepare_to_encode() {
  const std::size_t cells = batch_size * shape_.leaf_count();
  charge_.add((sizeof(Remembered) << cache_log_size) + cells * (sizeof(Word) + 1));
  has_changed_.resize(cells);
  changed_values_.resize(cells);
  changes_.resize(shape_[shape_.root()].height + 1);
  cache_.resize(std::size_t{1} << cache_log_size);
}

inline std::size_t StateCodec::cell_of(Change change) const {
  return std::size_t{change.state} * shape_.leaf_count() + (change.node - shape_.leaf_count());
}

inline StateCodec::Remembered& StateCodec::remembered(Word value) {
  return cache_[scramble(value) >> (word_bits - cache_log_size)];
}

inline void StateCodec::set_child(std::uint32_t state, std::uint32_t child, NodeId id) {
  const TreeShape::Place place = shape_[child];
  const Change change{state, place.parent};
  const std::size_t cell = cell_of(change);
  const bool is_first = has_changed_[cell] == 0;
  const Word before = is_first ? decoded_[place.parent] : changed_values_[cell];
  changed_values_[cell] = (before & ~(id_mask << place.shift)) | Word{id} << place.shift;
  if (is_first) {
    has_changed_[cell] = 1;
    changes_[shape_[place.parent].height].push_back(change);
  }
}

void StateCodec::encode_batch(std::span<const Word* const> states, StateKey* keys) {
  for (std::uint32_t number = 0; number < states.size(); ++number) {
    keys[number] = decoded_.back();
    find_changed_leaves(number, states[number]);
  }
  for (std::size_t height = 1; height + 1 < changes_.size(); ++height) {
    pass_up(changes_[height]);
    changes_[height].clear();
  }
  for (const Change root : changes_.back()) {
    keys[root.state] = changed_values_[cell_of(root)];
    has_changed_[cell_of(root)] = 0;
  }
  changes_.back().clear();
}

void StateCodec::find_changed_leaves(std::uint32_t number, const Word* state) {
  const Word* decoded = state_.data();
  for (std::size_t first = 0; first < words_; first += word_bits) {
    // Gathered without a branch, since nothing predicts which words have changed.
    Word changed_words = 0;
    for (std::size_t word = std::min(first + word_bits, words_); word-- > first;) {
      changed_words = 2 * changed_words + (state[word] != decoded[word] ? 1 : 0);
    }
    for (; changed_words != 0; changed_words &= changed_words - 1) {
      const auto left = static_cast<std::uint32_t>(2 * (first + std::countr_zero(changed_words)));
      for (const std::uint32_t leaf : {left, left + 1}) {
        if (TreeShape::leaf_of(state, leaf) != TreeShape::leaf_of(decoded, leaf)) {
          set_child(number, leaf, TreeShape::leaf_of(state, leaf));
        }
      }
    }
  }
}

/// Finds the ids of nodes of one height, and puts them in their parents. It works in passes, so that the
/// cache misses of all of them overlap.
void StateCodec::pass_up(const std::vector<Change>& changes) {
  misses_.clear();
  for (const Change change : changes) {
    const Word value = changed_values_[cell_of(change)];
    has_changed_[cell_of(change)] = 0;
    const Remembered known = value != 0 ? remembered(value) : Remembered{};
    if (known.value == value) {
      set_child(change.state, change.node, known.id);
    } else {
      handle_.prefetch(scramble(value));
      misses_.push_back(change);
    }
  }
  if (misses_.empty()) {
    return;
  }
  const SlotTable::Visit visit(handle_, misses_.size());
  for (const Change change : misses_) {
    prefetch_value(visit.slots(), changed_values_[cell_of(change)]);
  }
  for (const Change change : misses_) {
    const Word value = changed_values_[cell_of(change)];
    const NodeId id = intern(visit, value);
    remembered(value) = {value, id};
    set_child(change.state, change.node, id);
  }
}

/// Fetches what `intern` will compare `value` with.
void StateCodec::prefetch_value(const Slots& slots, Word value) const {
  const Word tag = scramble(value) & ~id_mask;
  const std::size_t line = slots.home(tag);
  Word id = 0;
  for (std::size_t slot = line; slot < line + Slots::line_slots; ++slot) {
    const Word rest = slots.at(slot) ^ tag;
    id = rest <= id_mask ? rest : id;
  }
  __builtin_prefetch(&nodes_.values_[id]);
}

StateCodec::NodeId StateCodec::intern(const SlotTable::Visit& visit, Word value) {
  const Slots slots = visit.slots();
  const Word tag = scramble(value) & ~id_mask;
  for (std::size_t slot = slots.home(tag);; slot = slots.after(slot)) {
    Word entry = slots.at(slot);
    if (entry == 0) {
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
      entry = slots.claim(slot, tag | next_id_);
      if (entry == 0) {
        visit.count_added(1);
        return static_cast<NodeId>(next_id_++);
      }
    }
    if ((entry & ~id_mask) == tag && nodes_.values_[entry & id_mask] == value) {
      return static_cast<NodeId>(entry);
    }
  }
}

}  // namespace trawl::checker
