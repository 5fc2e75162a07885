#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/base/bits.h"

namespace trawl::checker {

/// A binary tree over the leaves of a wide state, which are its runs of 32 bits, in order.
///
/// Its places are numbered in one row: first the leaves, then the nodes, of which the last is the root.
class TreeShape {
 public:
  static constexpr unsigned leaf_bits = 32;

  struct Place {
    /// The longest way down to a leaf.
    std::uint32_t height = 0;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
  };

  /// Splits each node so that its two sides vary about equally in `samples`, and without samples in the
  /// middle.
  explicit TreeShape(std::size_t state_bits, std::span<const model::Bits> samples = {});

  [[nodiscard]] std::uint32_t leaf_count() const { return leaf_count_; }
  [[nodiscard]] std::uint32_t root() const { return static_cast<std::uint32_t>(places_.size() - 1); }
  const Place& operator[](std::uint32_t place) const { return places_[place]; }

  static std::uint32_t leaf_of(const model::Word* state, std::size_t leaf) {
    return static_cast<std::uint32_t>(state[leaf / 2] >> (leaf % 2 * leaf_bits));
  }

 private:
  std::uint32_t build(std::uint32_t begin, std::uint32_t end, const std::vector<const model::Word*>& samples);

  std::uint32_t leaf_count_;
  std::vector<Place> places_;
};

}  // namespace trawl::checker
