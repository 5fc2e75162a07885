#include "checker/store/state_store.h"

#include <span>
#include <utility>

namespace trawl::checker {
namespace {

constexpr unsigned greatest_log_size = 48;

}  // namespace

StateStore::StateStore(std::size_t state_bits, MemoryBudget& budget)
    : nodes_(state_bits, budget), table_(budget, greatest_log_size), keys_(budget) {}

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
      if (key != 0 ? slots.insert(scramble(key)) : !store_.has_zero_.exchange(true)) {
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
  store_.keys_.append({fresh_.data(), std::exchange(fresh_count_, 0)});
}

}  // namespace trawl::checker
