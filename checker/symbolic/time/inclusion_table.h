#pragma once

#include <atomic>
#include <cstdint>

#include "checker/store/memory.h"
#include "checker/symbolic/time/zone.h"

namespace trawl::checker::symbolic {

/// Remembers which zone includes which, in two bits a pair, among the first few thousand that are compared. A
/// large model compares the same few zones at each of its locations. Threads share it freely.
class InclusionTable {
 public:
  template <class Decide>
  bool get(const Zone& outer, const Zone& inner, const Decide& decide) {
    const std::size_t row = serial_of(inner);
    const std::size_t column = serial_of(outer);
    if (row >= side || column >= side) {
      return decide();
    }
    const std::size_t bit = 2 * (row * side + column);
    const std::atomic_ref word(pairs_.as<std::uint64_t>()[bit / 64]);
    std::uint64_t entry = (word.load(std::memory_order_relaxed) >> (bit % 64)) & (included | not_included);
    if (entry == 0) {
      entry = decide() ? included : not_included;
      word.fetch_or(entry << (bit % 64), std::memory_order_relaxed);
    }
    return entry == included;
  }

 private:
  static constexpr std::size_t side = 8192;
  static constexpr std::uint64_t included = 1;
  static constexpr std::uint64_t not_included = 2;

  std::uint32_t serial_of(const Zone& zone) {
    const std::atomic_ref serial(zone.serial);
    if (std::uint32_t none = 0; serial.load(std::memory_order_relaxed) == none) {
      serial.compare_exchange_strong(none, ++last_serial_);
    }
    return serial.load(std::memory_order_relaxed);
  }

  Pages pairs_{side * side / 4};
  std::atomic<std::uint32_t> last_serial_ = 0;
};

}  // namespace trawl::checker::symbolic
