#pragma once

#include <cstdint>
#include <limits>

#include "checker/store/state_store.h"

namespace trawl::checker {

/// The way back from a key to its number, for a store to which nothing more is added. Threads share it
/// freely.
class StateNumbers {
 public:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  /// Takes 4 bytes for each slot of the store. Throws std::bad_alloc, also if the states are too many to
  /// number.
  StateNumbers(const StateStore& store, MemoryBudget& budget);

  /// Learns the states numbered `begin` up to `end`. All must be learnt before any is looked up; threads may
  /// share that work.
  void learn(std::uint64_t begin, std::uint64_t end);

  /// Call it for some dozens of keys before looking them up.
  void prefetch(StateKey key) const {
    slots_.prefetch(scramble(key));
    __builtin_prefetch(numbers_.as<std::uint32_t>() + slots_.home(scramble(key)));
  }

  /// `absent` if the key is not in the store.
  [[nodiscard]] std::uint32_t number_of(StateKey key) const {
    // Numbers are kept plus one, so that a free slot gives `absent`.
    return numbers_.as<std::uint32_t>()[slot_of(key)] - 1;
  }

 private:
  /// Its own or a free one. Key 0 has the one past the table.
  [[nodiscard]] std::size_t slot_of(StateKey key) const {
    if (key == 0) {
      return slots_.size();
    }
    const model::Word entry = scramble(key);
    std::size_t slot = slots_.home(entry);
    while (slots_.at(slot) != entry && slots_.at(slot) != 0) {
      slot = slots_.after(slot);
    }
    return slot;
  }

  const StateStore& store_;
  Slots slots_;
  Charge charge_;
  Pages numbers_;
};

}  // namespace trawl::checker
