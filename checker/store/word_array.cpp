#include "checker/store/word_array.h"

#include <algorithm>
#include <new>

#include "support/huge_pages.h"

namespace trawl::checker {

std::uint64_t WordArray::extend(std::uint64_t count, std::uint64_t most) {
  std::uint64_t first = size_;
  do {
    if (first + count > most) {
      throw std::bad_alloc();
    }
    if (first + count > room_) {
      make_room(first + count);
    }
  } while (!size_.compare_exchange_weak(first, first + count));
  return first;
}

std::uint64_t WordArray::append(std::span<const model::Word> words) {
  std::uint64_t index = extend(words.size());
  for (const model::Word word : words) {
    (*this)[index++] = word;
  }
  return index;
}

void WordArray::make_room(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t row_bytes = row_words_ * sizeof(model::Word);
  const std::uint64_t rows_at_a_time = std::bit_ceil(huge_page_bytes / row_bytes);
  while (room_ < size) {
    const std::uint64_t segment_rows = std::bit_floor(room_ + first_segment_rows);
    Pages& segment = segments_[std::countr_zero(segment_rows)];
    if (segment.as<model::Word>() == nullptr) {
      segment = Pages(segment_rows * row_bytes);
    }
    // A large segment takes memory only as it fills.
    const std::uint64_t rows = std::min(segment_rows, rows_at_a_time);
    charge_.add(rows * row_bytes);
    room_ += rows;
  }
}

}  // namespace trawl::checker
