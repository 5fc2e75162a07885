#include "model/base/bits.h"

#include <algorithm>
#include <bit>

namespace trawl::model {

void copy_bits(Word* to, std::size_t to_offset, const Word* from, std::size_t from_offset,
               std::size_t width) {
  for (std::size_t done = 0; done < width; done += word_bits) {
    const std::size_t chunk = std::min(word_bits, width - done);
    write_bits(to, to_offset + done, chunk, read_bits(from, from_offset + done, chunk));
  }
}

void clear_bits(Word* words, std::size_t offset, std::size_t width) {
  for (std::size_t done = 0; done < width; done += word_bits) {
    write_bits(words, offset + done, std::min(word_bits, width - done), 0);
  }
}

bool same_bits(const Word* left, std::size_t left_offset, const Word* right, std::size_t right_offset,
               std::size_t width) {
  for (std::size_t done = 0; done < width; done += word_bits) {
    const std::size_t chunk = std::min(word_bits, width - done);
    if (read_bits(left, left_offset + done, chunk) != read_bits(right, right_offset + done, chunk)) {
      return false;
    }
  }
  return true;
}

std::size_t count_ones(const Word* words, std::size_t offset, std::size_t width) {
  std::size_t ones = 0;
  for (std::size_t done = 0; done < width; done += word_bits) {
    ones += std::popcount(read_bits(words, offset + done, std::min(word_bits, width - done)));
  }
  return ones;
}

}  // namespace trawl::model
