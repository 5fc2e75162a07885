#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/huge_pages.h"

namespace trawl {

/// A list of numbers that only grows, and takes few bits for those that lie close to their neighbours.
///
/// Each block keeps its least number, and the rest as distances from it. A number of 64 bits is taken as two
/// of 32.
template <std::unsigned_integral Number>
class PackedArray {
 public:
  static constexpr std::size_t block_size = 256;

  [[nodiscard]] std::size_t size() const { return blocks_.size() * block_size + tail_size_; }
  /// The memory that it has filled.
  [[nodiscard]] std::size_t bytes() const {
    return blocks_.size() * sizeof(Block) + words_used_ * sizeof(Word);
  }

  [[gnu::always_inline]] Number operator[](std::size_t index) const {
    if (index / block_size == blocks_.size()) {
      return tail_[index % block_size];
    }
    const Block& block = blocks_[index / block_size];
    const std::size_t offset = index % block_size * block.width();
    const Word* const word = words_of(block) + offset / word_bits;
    // Two shifts, since one by the whole width of a word is undefined.
    Word bits = word[0] >> offset % word_bits | word[1] << 1 << (word_bits - 1 - offset % word_bits);
    Word number = 0;
    for (std::size_t half = 0; half < halves; ++half) {
      number |= (block.least[half] + (bits & ((Word{1} << block.widths[half]) - 1))) << half * half_bits;
      bits >>= block.widths[half];
    }
    return static_cast<Number>(number);
  }

  [[gnu::always_inline]] void prefetch(std::size_t index) const {
    if (index / block_size < blocks_.size()) {
      const Block& block = blocks_[index / block_size];
      __builtin_prefetch(words_of(block) + index % block_size * block.width() / word_bits);
    }
  }

  /// After std::bad_alloc, it is as it was.
  void push_back(Number number) {
    tail_[tail_size_] = number;
    if (tail_size_ + 1 == block_size) {
      pack_tail();
    }
    tail_size_ = (tail_size_ + 1) % block_size;
  }

 private:
  using Word = std::uint64_t;
  using Half = std::uint32_t;

  static constexpr std::size_t word_bits = sizeof(Word) * CHAR_BIT;
  static constexpr std::size_t half_bits = sizeof(Half) * CHAR_BIT;
  static constexpr std::size_t halves = sizeof(Number) > sizeof(Half) ? 2 : 1;
  /// A read takes two words, even at the end of a block that has no width.
  static constexpr std::size_t spare_words = 2;
  static constexpr std::size_t largest_chunk_words = 8 * huge_page_bytes / sizeof(Word);

  struct Block {
    /// Where its words are.
    std::uint32_t start = 0;
    std::uint16_t chunk = 0;
    std::array<std::uint8_t, halves> widths{};
    std::array<Half, halves> least{};

    [[nodiscard]] std::size_t width() const { return widths.front() + (halves == 2 ? widths.back() : 0); }
  };

  static Half half_of(Word number, std::size_t half) { return static_cast<Half>(number >> half * half_bits); }

  [[nodiscard]] const Word* words_of(const Block& block) const {
    return chunks_[block.chunk].data() + block.start;
  }

  void pack_tail() {
    Block block;
    for (std::size_t half = 0; half < halves; ++half) {
      Half least = ~Half{0};
      Half greatest = 0;
      for (const Number number : tail_) {
        least = std::min(least, half_of(number, half));
        greatest = std::max(greatest, half_of(number, half));
      }
      block.least[half] = least;
      block.widths[half] = static_cast<std::uint8_t>(std::bit_width(greatest - least));
    }
    const std::size_t width = block.width();
    Word* const words = take_words(block_size * width / word_bits);
    block.start = static_cast<std::uint32_t>(words - chunks_.back().data());
    block.chunk = static_cast<std::uint16_t>(chunks_.size() - 1);
    Word filling = 0;
    std::size_t offset = 0;
    for (const Number number : tail_) {
      Word bits = half_of(number, 0) - block.least.front();
      if constexpr (halves == 2) {
        bits |= Word{half_of(number, 1) - block.least.back()} << block.widths.front();
      }
      const std::size_t shift = offset % word_bits;
      filling |= bits << shift;
      words[offset / word_bits] = filling;
      filling = shift + width < word_bits ? filling : bits >> 1 >> (word_bits - 1 - shift);
      offset += width;
    }
    blocks_.push_back(block);
  }

  /// Words never move, so growing needs no second copy.
  Word* take_words(std::size_t count) {
    if (chunks_.empty() || chunks_.back().size() + count + spare_words > chunks_.back().capacity()) {
      std::vector<Word> chunk;
      reserve_on_huge_pages(chunk, std::clamp(words_used_, 2 * block_size, largest_chunk_words));
      chunk.resize(spare_words);
      chunks_.push_back(std::move(chunk));
    }
    std::vector<Word>& chunk = chunks_.back();
    chunk.resize(chunk.size() + count);
    words_used_ += count;
    return &chunk[chunk.size() - spare_words - count];
  }

  std::vector<Block> blocks_;
  std::vector<std::vector<Word>> chunks_;
  std::size_t words_used_ = 0;
  std::array<Number, block_size> tail_{};
  std::size_t tail_size_ = 0;
};

}  // namespace trawl
