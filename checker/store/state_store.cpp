// A key is inserted into the hash table first, and numbered afterwards by the one thread whose insertion won.
// So each state gets exactly one number, and the numbers have no gaps.
#include "checker/store/state_store.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace trawl::checker {
namespace {

// Reshaping waits until the states are typical, is rare, and stops before it would take long.
constexpr std::uint64_t least_reshaped = 50'000;
constexpr std::uint64_t most_reshaped = 4'000'000;
constexpr std::uint64_t growth_between_shapes = 12;
constexpr std::size_t most_samples = 8192;
constexpr std::size_t most_sampled_words = std::size_t{1} << 19;

/// With narrow states the table is most of a search's time, so it is kept sparse; with wide ones, small.
Thrift thrift_for(const TreeShape& shape) {
  return shape.leaf_count() * TreeShape::leaf_bits <= model::word_bits ? Thrift::Time : Thrift::Memory;
}

/// Whether a flat store would take at most 1.5 times the memory of a tree. Sharing improves as a search goes
/// on, so the tree is assumed to need at most one node for each state.
bool is_flat_affordable(std::size_t state_bits, double nodes_per_state) {
  constexpr double bytes_of_slot = 14;
  constexpr double bytes_of_key_or_node = 21;
  constexpr double tolerance = 1.5;
  const double flat_bytes =
      static_cast<double>(model::words_for(state_bits) * sizeof(model::Word)) + bytes_of_slot;
  const double tree_bytes = (1 + std::min(nodes_per_state, 1.0)) * bytes_of_key_or_node;
  return state_bits > model::word_bits && flat_bytes <= tolerance * tree_bytes;
}

}  // namespace

StateStore::Contents::Contents(const TreeShape& shape, StoreLayout layout, MemoryBudget& budget)
    : flat(layout == StoreLayout::Flat
               ? std::make_unique<FlatTable>(
                     model::words_for(std::size_t{shape.leaf_count()} * TreeShape::leaf_bits), budget)
               : nullptr),
      nodes(shape, flat.get(), budget),
      table(budget, model::word_bits, thrift_for(shape)),
      keys(budget) {}

StateStore::StateStore(std::size_t state_bits, MemoryBudget& budget)
    : StateStore(state_bits, budget,
                 is_flat_affordable(state_bits, 0) ? StoreLayout::Flat : StoreLayout::Tree) {}

StateStore::StateStore(std::size_t state_bits, MemoryBudget& budget, StoreLayout layout)
    : state_bits_(state_bits),
      budget_(budget),
      contents_(std::make_unique<Contents>(TreeShape(state_bits), layout, budget)) {
  assert(layout == StoreLayout::Tree || state_bits > model::word_bits);
}

bool StateStore::wants_reshaping() const {
  return state_bits_ > model::word_bits && !is_flat() &&
         size() >= std::max(least_reshaped, growth_between_shapes * size_when_shaped_) &&
         size() <= most_reshaped && contents_->nodes.size() > size() / 2;
}

void StateStore::reshape(const std::atomic<bool>& stop) {
  size_when_shaped_ = size();
  if (is_flat() || !budget_.has_room_for(2 * budget_.used() + most_sampled_words * sizeof(model::Word))) {
    return;
  }
  try {
    refit(stop);
    if (is_flat_affordable(state_bits_, static_cast<double>(nodes().size()) / static_cast<double>(size()))) {
      flatten(stop);
    }
  } catch (const std::bad_alloc&) {
    return;
  }
}

void StateStore::refit(const std::atomic<bool>& stop) {
  StateStore other(0, budget_);
  other.contents_ = std::make_unique<Contents>(fitted_shape(), StoreLayout::Tree, budget_);
  if (copy_to(other, stop)) {
    contents_ = std::move(other.contents_);
  }
}

void StateStore::flatten(const std::atomic<bool>& stop) {
  StateStore other(state_bits_, budget_, StoreLayout::Flat);
  {
    StateCodec from(nodes());
    FlatWriter writer(*other.contents_->flat);
    for (std::uint64_t number = 0; number < size(); ++number) {
      if (stop.load(std::memory_order_relaxed)) {
        return;
      }
      // One at a time, so that each keeps its number.
      writer.add(from.decode(key(number)));
      writer.flush();
    }
  }
  assert(other.size() == size());
  contents_ = std::move(other.contents_);
}

TreeShape StateStore::fitted_shape() {
  const std::size_t words = model::words_for(state_bits_);
  const std::uint64_t count = std::min<std::uint64_t>({most_samples, most_sampled_words / words, size()});
  StateCodec codec(nodes());
  std::vector<model::Bits> samples;
  for (std::uint64_t sample = 0; sample < count; ++sample) {
    const model::Word* state = codec.decode(key(sample * size() / count));
    samples.emplace_back(state, state + words);
  }
  return TreeShape(state_bits_, samples);
}

/// Returns false if that was cut short or gains nothing.
bool StateStore::copy_to(StateStore& other, const std::atomic<bool>& stop) {
  StateCodec from(nodes());
  StateCodec to(other.nodes());
  StoreWriter writer(other);
  for (std::uint64_t number = 0; number < size(); ++number) {
    if (stop.load(std::memory_order_relaxed) || other.nodes().size() > nodes().size()) {
      return false;
    }
    if (to.enqueue(from.decode(key(number))) || number + 1 == size()) {
      const std::span<const StateKey> new_keys = to.encode_queue();
      for (const StateKey new_key : new_keys) {
        writer.add(new_key);
      }
      // The next states are likely to differ little from this one.
      to.decode(new_keys.back());
    }
  }
  writer.flush();
  assert(other.size() == size());
  return true;
}

StoreWriter::StoreWriter(StateStore& store)
    : store_(*store.contents_),
      flat_(store.is_flat() ? std::make_unique<FlatWriter>(*store_.flat) : nullptr),
      handle_(store_.table) {}

void StoreWriter::flush() {
  if (flat_) {
    flat_->flush();
  }
  if (waiting_count_ != 0) {
    insert_waiting();
  }
  if (fresh_count_ != 0) {
    number_fresh();
  }
}

void StoreWriter::insert_waiting() {
  const std::size_t waiting_count = std::exchange(waiting_count_, 0);
  {
    const SlotTable::Visit visit(handle_, waiting_count);
    mark_fresh(visit.slots(), waiting_count);
    std::uint32_t count = fresh_count_;
    for (std::size_t position = 0; position < waiting_count; ++position) {
      fresh_[count] = waiting_[position];
      count += std::exchange(is_fresh_[position], 0);
    }
    visit.count_added(count - fresh_count_);
    fresh_count_ = count;
  }
  if (fresh_count_ >= batch_size) {
    number_fresh();
  }
}

/// Inserts the waiting keys in rounds: each reads one line for every key that is left, and then claims the
/// free slots that it found. Nothing predicts what a line holds, so the probes are sorted without a branch.
void StoreWriter::mark_fresh(Slots slots, std::size_t count) {
  std::size_t reads = 0;
  std::size_t claims = 0;
  const auto read_line = [&](Probe probe) {
    const auto [has_entry, fill] = slots.glance(probe.slot, probe.entry);
    const auto is_absent = static_cast<std::size_t>(!has_entry);
    const std::size_t is_full = fill / Slots::line_slots;
    probe.slot += fill;
    to_read_[reads] = probe;
    to_claim_[claims] = probe;
    reads += is_absent & is_full;
    claims += is_absent & ~is_full;
  };

  for (std::size_t position = 0; position < count; ++position) {
    if (const model::Word entry = scramble(waiting_[position]); entry != 0) {
      read_line({entry, slots.home(entry), position});
    } else {
      is_fresh_[position] = store_.has_zero.exchange(true) ? 0 : 1;
    }
  }
  while (reads + claims != 0) {
    for (Probe& probe : std::span(to_read_).first(reads)) {
      probe.slot = probe.slot == slots.size() ? 0 : probe.slot;
      slots.prefetch_slot(probe.slot);
    }
    for (const Probe& probe : std::span(to_claim_).first(std::exchange(claims, 0))) {
      const model::Word found = slots.claim(probe.slot, probe.entry);
      is_fresh_[probe.position] = found == 0 ? 1 : 0;
      // Another key has taken the slot, so the line is read again.
      to_read_[reads] = {probe.entry, probe.slot - probe.slot % Slots::line_slots, probe.position};
      reads += static_cast<std::size_t>(found != 0) & static_cast<std::size_t>(found != probe.entry);
    }
    for (const Probe probe : std::span(to_read_).first(std::exchange(reads, 0))) {
      read_line(probe);
    }
  }
}

void StoreWriter::number_fresh() {
  store_.keys.append({fresh_.data(), std::exchange(fresh_count_, 0)});
}

}  // namespace trawl::checker
