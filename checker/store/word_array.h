#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>
#include <span>

#include "checker/store/memory.h"
#include "model/bits.h"

namespace trawl::checker {

/// An array that threads extend together, and whose words never move: each segment is twice the one before.
class WordArray {
 public:
  explicit WordArray(MemoryBudget& budget) : charge_(budget) {}

  /// Adds `count` zeros and returns the index of the first. Throws std::bad_alloc, and then adds nothing.
  std::uint64_t extend(std::uint64_t count);
  /// Returns the index after the last one added.
  std::uint64_t append(std::span<const model::Word> words);
  [[nodiscard]] std::uint64_t size() const { return size_; }

  model::Word& operator[](std::uint64_t index) const {
    const std::uint64_t shifted = index + first_segment_words;
    const std::uint64_t segment_words = std::bit_floor(shifted);
    return segments_[std::countr_zero(segment_words)].as<model::Word>()[shifted - segment_words];
  }

 private:
  static constexpr std::uint64_t first_segment_words = 4096;

  void make_room(std::uint64_t size);

  /// By the logarithm of their size.
  std::array<Pages, model::word_bits> segments_;
  alignas(cache_line_bytes) std::atomic<std::uint64_t> size_ = 0;
  /// How many words are mapped and paid for.
  std::atomic<std::uint64_t> room_ = 0;
  std::mutex mutex_;
  Charge charge_;
};

}  // namespace trawl::checker
