#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "model/base/bits.h"

namespace trawl::checker::partial_order {

/// A set of numbers below a size. Sets that are combined must have the same size.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(std::size_t size) : words_(model::words_for(size)) {}

  [[nodiscard]] const model::Bits& words() const { return words_; }
  [[nodiscard]] model::Bits& words() { return words_; }

  [[nodiscard]] bool contains(std::size_t member) const {
    return (words_[member / model::word_bits] & bit_of(member)) != 0;
  }
  void add(std::size_t member) { words_[member / model::word_bits] |= bit_of(member); }
  void remove(std::size_t member) { words_[member / model::word_bits] &= ~bit_of(member); }
  void clear() { std::ranges::fill(words_, 0); }

  void add_range(std::size_t first, std::size_t count) {
    for (std::size_t done = 0; done < count; done += model::word_bits) {
      const std::size_t width = std::min(model::word_bits, count - done);
      model::write_bits(words_.data(), first + done, width, model::low_mask(width));
    }
  }

  [[nodiscard]] std::size_t count_in(std::size_t first, std::size_t count) const {
    return model::count_ones(words_.data(), first, count);
  }

  void add_all(const BitSet& other) {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      words_[index] |= other.words_[index];
    }
  }

  void remove_all(const BitSet& other) {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      words_[index] &= ~other.words_[index];
    }
  }

  [[nodiscard]] bool meets(const BitSet& other) const {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if ((words_[index] & other.words_[index]) != 0) {
        return true;
      }
    }
    return false;
  }

  /// Visits the members in ascending order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      for (model::Word word = words_[index]; word != 0; word &= word - 1) {
        visit(index * model::word_bits + static_cast<std::size_t>(std::countr_zero(word)));
      }
    }
  }

  friend bool operator==(const BitSet&, const BitSet&) = default;

 private:
  static model::Word bit_of(std::size_t member) { return model::Word{1} << (member % model::word_bits); }

  model::Bits words_;
};

}  // namespace trawl::checker::partial_order
