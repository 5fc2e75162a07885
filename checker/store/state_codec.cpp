// Tree compression, after Laarman, van de Pol and Weber. A wide state is cut into equal leaves of at most a
// word. Each gets a 32-bit id, pairs of ids get ids in turn, and the last pair is the key. A value has one id
// wherever it occurs, and keeps it.
#include "checker/store/state_codec.h"

#include <algorithm>
#include <bit>
#include <new>

namespace trawl::checker {
namespace {

using model::Word;
using model::word_bits;

constexpr unsigned id_bits = 32;
constexpr Word id_mask = model::low_mask(id_bits);
constexpr std::uint64_t ids_at_a_time = 512;
constexpr unsigned cache_log_size = 14;

constexpr Word pair_of(Word left, Word right) {
  return left | right << id_bits;
}

}  // namespace

NodeTable::NodeTable(std::size_t state_bits, MemoryBudget& budget)
    : state_bits_(state_bits), budget_(budget), index_(budget, word_bits - id_bits), values_(budget) {
  values_.extend(1);
}

StateCodec::StateCodec(NodeTable& nodes)
    : nodes_(nodes),
      handle_(nodes.index_),
      leaf_count_(std::bit_ceil(model::words_for(nodes.state_bits_))),
      leaf_bits_((nodes.state_bits_ + leaf_count_ - 1) / leaf_count_),
      // The spare line keeps other threads' data away from words that change all the time.
      state_(model::words_for(nodes.state_bits_) + 2 * Slots::line_slots),
      ids_(2 * leaf_count_),
      charge_(nodes.budget_) {}

/// The last leaves may be short, or empty.
std::size_t StateCodec::leaf_width(std::size_t leaf) const {
  return std::min(leaf_bits_, nodes_.state_bits_ - std::min(nodes_.state_bits_, leaf * leaf_bits_));
}

void StateCodec::decode_pair(std::size_t position, Word pair) {
  for (std::size_t child = 2 * position; child <= 2 * position + 1; ++child, pair >>= id_bits) {
    const auto id = static_cast<NodeId>(pair);
    if (ids_[child] == id) {
      continue;
    }
    ids_[child] = id;
    if (child < leaf_count_) {
      decode_pair(child, nodes_.values_[id]);
    } else {
      const std::size_t leaf = child - leaf_count_;
      model::write_bits(state_.data(), leaf * leaf_bits_, leaf_width(leaf), nodes_.values_[id]);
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
  // Only now, so that states can still be decoded once the memory has run out.
  if (cache_.empty()) {
    charge_.add(sizeof(Remembered) << cache_log_size);
    cache_.resize(std::size_t{1} << cache_log_size);
  }
  changes_.clear();
  for (std::uint32_t number = 0; number < states.size(); ++number) {
    keys[number] = pair_of(ids_[2], ids_[3]);
    find_changed_leaves(number, states[number]);
  }
  for (std::size_t width = leaf_count_; width > 1; width /= 2) {
    find_ids();
    move_changes_up();
  }
  for (const Change& root : changes_) {
    keys[root.state] = root.value;
  }
}

void StateCodec::find_changed_leaves(std::uint32_t number, const Word* state) {
  const std::size_t words = model::words_for(nodes_.state_bits_);
  // The bits below this are in leaves that have been dealt with.
  std::size_t done = 0;
  for (std::size_t word = 0; word < words; ++word) {
    Word difference = state[word] ^ state_[word];
    const std::size_t start = word * word_bits;
    while (difference != 0) {
      difference &= ~model::low_mask(done - std::min(done, start));
      if (difference == 0) {
        break;
      }
      const std::size_t leaf = (start + std::countr_zero(difference)) / leaf_bits_;
      const Word value = model::read_bits(state, leaf * leaf_bits_, leaf_width(leaf));
      changes_.push_back({value, number, static_cast<std::uint32_t>(leaf_count_ + leaf), 0});
      done = (leaf + 1) * leaf_bits_;
    }
  }
}

StateCodec::Remembered& StateCodec::remembered(Word value) {
  return cache_[scramble(value) >> (word_bits - cache_log_size)];
}

/// In passes, so that the cache misses of all the changes overlap.
void StateCodec::find_ids() {
  misses_.clear();
  for (Change& change : changes_) {
    const Remembered& known = remembered(change.value);
    change.id = known.value == change.value ? known.id : 0;
    if (change.id == 0 && change.value != 0) {
      handle_.prefetch(scramble(change.value));
      misses_.push_back(&change);
    }
  }
  if (misses_.empty()) {
    return;
  }
  const SlotTable::Visit visit(handle_, misses_.size());
  for (Change* change : misses_) {
    change->id = intern(visit, change->value);
    remembered(change->value) = {change->value, change->id};
  }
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

/// Replaces the changes by those of their parents.
void StateCodec::move_changes_up() {
  std::size_t kept = 0;
  for (const Change change : changes_) {
    const std::uint32_t parent = change.position / 2;
    const bool follows_sibling =
        kept != 0 && changes_[kept - 1].state == change.state && changes_[kept - 1].position == parent;
    const Word sibling = follows_sibling ? changes_[kept - 1].value & id_mask : ids_[change.position ^ 1];
    const Word value = change.position % 2 == 0 ? pair_of(change.id, sibling) : pair_of(sibling, change.id);
    kept -= follows_sibling ? 1 : 0;
    changes_[kept++] = {value, change.state, parent, 0};
  }
  changes_.resize(kept);
}

}  // namespace trawl::checker
