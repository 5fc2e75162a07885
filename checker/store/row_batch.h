#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "checker/store/row_table.h"

namespace trawl::checker {

/// Rows that are looked up in a table together, so that their cache misses overlap. One for each thread.
class RowBatch {
 public:
  static constexpr std::uint32_t capacity = 256;

  explicit RowBatch(RowTable& table);

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool is_full() const { return size_ == capacity; }

  /// Takes a copy of `row`. The batch must not be full.
  void push(const model::Word* row) {
    model::Word* const copy = &rows_[std::size_t{size_++} * row_words_];
    for (std::uint32_t word = 0; word < row_words_; ++word) {
      copy[word] = row[word];
    }
  }
  /// For rows of one word, without a branch on `is_wanted`.
  void push(model::Word word, bool is_wanted = true) {
    rows_[size_] = word;
    size_ += static_cast<std::uint32_t>(is_wanted);
  }

  // These two empty the batch, and give each row's number, valid until the next push. They throw
  // std::bad_alloc, and the table may then lack some of the rows.

  /// Adds the rows that the table lacks, though not always in their order.
  std::span<const std::uint32_t> insert() { return look_up(true); }
  /// Gives `RowTable::absent` for those.
  std::span<const std::uint32_t> find() { return look_up(false); }

 private:
  /// Positions in the batch, with room for one more, so that it can be added to without a branch.
  using Positions = std::array<std::uint16_t, capacity + 1>;

  std::span<const std::uint32_t> look_up(bool adds);
  void find_homes(std::uint32_t count);
  void read_buckets();
  void claim_buckets();
  void publish(std::span<const std::uint16_t> claimed);
  void confirm_matches(bool adds);
  void look_up_plainly(std::uint16_t position, bool adds);
  void prefetch_row(std::uint32_t number) const;
  [[nodiscard]] bool is_stored_at(std::uint32_t number, std::size_t position) const;

  RowTable& table_;
  RowTable::Visitor visitor_;
  std::uint32_t row_words_;
  std::uint32_t size_ = 0;
  model::Bits rows_;
  // By position.
  std::array<model::Word, capacity> hashes_{};
  std::array<std::uint32_t, capacity> places_{};
  std::array<Bucket::Glance, capacity> glances_{};
  std::array<std::uint32_t, capacity> numbers_{};
  // The rows, by what is to be done next for them.
  Positions to_read_{};
  Positions to_claim_{};
  Positions to_confirm_{};
  std::uint32_t read_count_ = 0;
  std::uint32_t claim_count_ = 0;
  std::uint32_t confirm_count_ = 0;
};

}  // namespace trawl::checker
