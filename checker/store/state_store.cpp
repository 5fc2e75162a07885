#include "checker/store/state_store.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace trawl::checker {
namespace {

constexpr unsigned greatest_log_size = 48;

// Reshaping waits until the states are typical, is rare, and stops before it would take long.
constexpr std::uint64_t least_reshaped = 50'000;
constexpr std::uint64_t most_reshaped = 4'000'000;
constexpr std::uint64_t growth_between_shapes = 12;
constexpr std::size_t most_samples = 8192;
constexpr std::size_t most_sampled_words = std::size_t{1} << 19;

}  // namespace

StateStore::Contents::Contents(TreeShape shape, MemoryBudget& budget)
    : nodes(std::move(shape), budget), table(budget, greatest_log_size), keys(budget) {}

StateStore::StateStore(std::size_t state_bits, MemoryBudget& budget)
    : state_bits_(state_bits),
      budget_(budget),
      contents_(std::make_unique<Contents>(TreeShape(state_bits), budget)) {}

bool StateStore::wants_reshaping() const {
  return state_bits_ > model::word_bits &&
         size() >= std::max(least_reshaped, growth_between_shapes * size_when_shaped_) &&
         size() <= most_reshaped && contents_->nodes.size() > size() / 2;
}

void StateStore::reshape(const std::atomic<bool>& stop) {
  size_when_shaped_ = size();
  if (!budget_.has_room_for(2 * budget_.used() + most_sampled_words * sizeof(model::Word))) {
    return;
  }
  try {
    StateStore other(0, budget_);
    other.contents_ = std::make_unique<Contents>(fitted_shape(), budget_);
    if (copy_to(other, stop)) {
      contents_ = std::move(other.contents_);
    }
  } catch (const std::bad_alloc&) {
    return;
  }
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
    const StateKey new_key = to.encode(from.decode(key(number)));
    writer.add(new_key);
    // The next state is likely to differ little from this one.
    to.decode(new_key);
  }
  writer.flush();
  assert(other.size() == size());
  return true;
}

void StoreWriter::flush() {
  if (waiting_count_ != 0) {
    insert_waiting();
  }
  if (fresh_count_ != 0) {
    number_fresh();
  }
}

void StoreWriter::insert_waiting() {
  const std::span waiting(waiting_.data(), std::exchange(waiting_count_, 0));
  {
    const SlotTable::Visit visit(handle_, waiting.size());
    const Slots slots = visit.slots();
    std::uint32_t count = fresh_count_;
    for (const StateKey key : waiting) {
      if (key != 0 ? slots.insert(scramble(key)) : !store_.has_zero.exchange(true)) {
        fresh_[count++] = key;
      }
    }
    visit.count_added(count - fresh_count_);
    fresh_count_ = count;
  }
  if (fresh_count_ >= batch_size) {
    number_fresh();
  }
}

void StoreWriter::number_fresh() {
  store_.keys.append({fresh_.data(), std::exchange(fresh_count_, 0)});
}

}  // namespace trawl::checker
