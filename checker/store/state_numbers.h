#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "checker/store/state_store.h"

namespace trawl::checker {

/// The way back from a key to its number, for a store to which nothing more is added. Threads share it
/// freely.
class StateNumbers {
 public:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  /// Takes 4 bytes for each slot of the store, unless that is flat. Throws std::bad_alloc, also if the states
  /// are too many to number.
  StateNumbers(const StateStore& store, MemoryBudget& budget);

  /// Learns the states numbered `begin` up to `end`. All must be learnt before any is looked up; threads may
  /// share that work.
  void learn(std::uint64_t begin, std::uint64_t end);

  /// Call it for some dozens of keys before looking them up.
  [[gnu::always_inline]] void prefetch(StateKey key) const {
    const std::size_t line = slots_.home(scramble(key));
    slots_.prefetch_slot(line);
    __builtin_prefetch(numbers_.as<std::uint32_t>() + line);
  }

  /// `absent` if the key is not in the store.
  [[nodiscard]] std::uint32_t number_of(StateKey key) const;
  /// The same for each of `keys`.
  void look_up(std::span<const StateKey> keys, std::uint32_t* numbers) const;

 private:
  const StateStore& store_;
  Slots slots_;
  Charge charge_;
  Pages numbers_;
};

}  // namespace trawl::checker
