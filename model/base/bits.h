// Values packed to the bit. Bit `n` is bit `n % 64` of word `n / 64`, and a field may span two words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace trawl::model {

using Word = std::uint64_t;
using Bits = std::vector<Word>;

inline constexpr std::size_t word_bits = 64;

/// At least 1, so that even an empty state has an address.
constexpr std::size_t words_for(std::size_t bits) {
  return bits == 0 ? 1 : (bits + word_bits - 1) / word_bits;
}

constexpr Word low_mask(std::size_t width) {
  return width >= word_bits ? ~Word{0} : (Word{1} << width) - 1;
}

/// `width` is at most 64.
inline Word read_bits(const Word* words, std::size_t offset, std::size_t width) {
  if (width == 0) {
    return 0;
  }
  const std::size_t index = offset / word_bits;
  const std::size_t shift = offset % word_bits;
  Word value = words[index] >> shift;
  if (shift != 0 && shift + width > word_bits) {
    value |= words[index + 1] << (word_bits - shift);
  }
  return value & low_mask(width);
}

/// `width` is at most 64, and `value` fits in it.
inline void write_bits(Word* words, std::size_t offset, std::size_t width, Word value) {
  if (width == 0) {
    return;
  }
  const std::size_t index = offset / word_bits;
  const std::size_t shift = offset % word_bits;
  words[index] = (words[index] & ~(low_mask(width) << shift)) | (value << shift);
  if (shift != 0 && shift + width > word_bits) {
    const std::size_t written = word_bits - shift;
    words[index + 1] = (words[index + 1] & ~low_mask(width - written)) | (value >> written);
  }
}

/// Copies from low bits to high, so the ranges may overlap when `to_offset` is not above `from_offset`.
void copy_bits(Word* to, std::size_t to_offset, const Word* from, std::size_t from_offset, std::size_t width);
void clear_bits(Word* words, std::size_t offset, std::size_t width);
bool same_bits(const Word* left, std::size_t left_offset, const Word* right, std::size_t right_offset,
               std::size_t width);
std::size_t count_ones(const Word* words, std::size_t offset, std::size_t width);

}  // namespace trawl::model
