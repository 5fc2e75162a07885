#include "checker/store/word_array.h"

#include <algorithm>

namespace trawl::checker {

std::uint64_t WordArray::extend(std::uint64_t count) {
  std::uint64_t first = size_;
  do {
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
  while (room_ < size) {
    const std::uint64_t segment_words = std::bit_floor(room_ + first_segment_words);
    const std::uint64_t segment_bytes = segment_words * sizeof(model::Word);
    Pages& segment = segments_[std::countr_zero(segment_words)];
    if (segment.as<model::Word>() == nullptr) {
      segment = Pages(segment_bytes);
    }
    // A large segment takes memory only as it fills.
    const std::uint64_t bytes = std::min<std::uint64_t>(segment_bytes, Pages::huge_page_bytes);
    charge_.add(bytes);
    room_ += bytes / sizeof(model::Word);
  }
}

}  // namespace trawl::checker
