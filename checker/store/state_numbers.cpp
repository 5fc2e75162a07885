#include "checker/store/state_numbers.h"

#include <new>

namespace trawl::checker {
namespace {

/// The slot that holds `key`, or a free slot if none does. Key 0 is given the slot just past the table.
[[gnu::always_inline]] inline std::size_t slot_of(const Slots& slots, StateKey key) {
  if (key == 0) {
    return slots.size();
  }
  const model::Word entry = scramble(key);
  for (std::size_t line = slots.home(entry);; line = slots.line_after(line)) {
    // Reading the whole line without a branch is quicker than mispredicting where the entry lies.
    std::size_t place = Slots::line_slots - 1;
#pragma GCC unroll 8
    for (std::size_t offset = 0; offset < Slots::line_slots - 1; ++offset) {
      place = slots.at(line + offset) == entry ? offset : place;
    }
    // The last slot of a line is free unless the line is full.
    if (const model::Word found = slots.at(line + place); found == entry || found == 0) {
      return line + place;
    }
  }
}

}  // namespace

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
  if (store_.is_flat()) {
    return;
  }
  constexpr std::uint64_t lookahead = 32;
  const Slots slots = slots_;
  for (std::uint64_t number = begin; number < end; ++number) {
    if (number + lookahead < end) {
      prefetch(store_.key(number + lookahead));
    }
    // Numbers are kept plus one, so that a free slot gives `absent`.
    numbers_.as<std::uint32_t>()[slot_of(slots, store_.key(number))] = static_cast<std::uint32_t>(number + 1);
  }
}

std::uint32_t StateNumbers::number_of(StateKey key) const {
  std::uint32_t number = absent;
  look_up({&key, 1}, &number);
  return number;
}

void StateNumbers::look_up(std::span<const StateKey> keys, std::uint32_t* numbers) const {
  if (store_.is_flat()) {
    for (const StateKey key : keys) {
      *numbers++ = key < store_.size() ? static_cast<std::uint32_t>(key) : absent;
    }
    return;
  }
  const Slots slots = slots_;
  const std::uint32_t* const by_slot = numbers_.as<std::uint32_t>();
  for (const StateKey key : keys) {
    *numbers++ = by_slot[slot_of(slots, key)] - 1;
  }
}

}  // namespace trawl::checker
