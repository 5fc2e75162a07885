#include "checker/store/state_numbers.h"

#include <new>

namespace trawl::checker {

StateNumbers::StateNumbers(const StateStore& store, MemoryBudget& budget)
    : store_(store),
      slots_(store.contents_->table.slots()),
      charge_(budget, (slots_.size() + 1) * sizeof(std::uint32_t)),
      numbers_((slots_.size() + 1) * sizeof(std::uint32_t)) {
  if (store.size() >= absent) {
    throw std::bad_alloc();
  }
}

void StateNumbers::learn(std::uint64_t begin, std::uint64_t end) {
  constexpr std::uint64_t lookahead = 16;
  for (std::uint64_t number = begin; number < end; ++number) {
    if (number + lookahead < end) {
      prefetch(store_.key(number + lookahead));
    }
    numbers_.as<std::uint32_t>()[slot_of(store_.key(number))] = static_cast<std::uint32_t>(number + 1);
  }
}

}  // namespace trawl::checker
