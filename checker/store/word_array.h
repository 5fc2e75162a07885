#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>

#include "checker/store/memory.h"
#include "model/base/bits.h"

namespace trawl::checker {

/// An array that threads extend together, and whose words never move: each segment is twice the one before.
/// Its indices and sizes count rows.
class WordArray {
 public:
  WordArray(MemoryBudget& budget, std::size_t row_words) : row_words_(row_words), charge_(budget) {}

  /// Adds `count` rows of zeros and returns the index of the first. Throws std::bad_alloc, also if there
  /// would be more than `most`, and then adds nothing.
  std::uint64_t extend(std::uint64_t count, std::uint64_t most);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Gets the next pages of a large array from the system, if they will soon be needed. Otherwise every
  /// thread would reach them at once, and all would wait while they are cleared. Throws std::bad_alloc.
  void prepare_ahead();
  /// Nobody will read the rows below `index` again, so their memory may be given back.
  void discard_below(std::uint64_t index);

  /// For rows of one word.
  model::Word& operator[](std::uint64_t index) const { return *address(index, 1); }
  [[nodiscard]] model::Word* row(std::uint64_t index) const { return address(index, row_words_); }

 private:
  static constexpr std::uint64_t first_segment_rows = 4096;

  [[nodiscard]] model::Word* address(std::uint64_t index, std::size_t row_words) const {
    const std::uint64_t shifted = index + first_segment_rows;
    const auto segment = static_cast<unsigned>(std::countl_zero(shifted | 1)) ^ (model::word_bits - 1);
    return segments_[segment].as<model::Word>() + (shifted ^ std::uint64_t{1} << segment) * row_words;
  }
  [[nodiscard]] std::uint64_t rows_paid_with(std::uint64_t index) const;
  void make_room(std::uint64_t size);
  void add_part();

  std::size_t row_words_;
  /// By the logarithm of their size.
  std::array<Pages, model::word_bits> segments_;
  alignas(cache_line_bytes) std::atomic<std::uint64_t> size_ = 0;
  /// How many rows are mapped and paid for.
  std::atomic<std::uint64_t> room_ = 0;
  std::uint64_t discarded_ = 0;
  std::mutex mutex_;
  Charge charge_;
};

}  // namespace trawl::checker
