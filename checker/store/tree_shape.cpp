// A node costs an entry for each value that it takes. If one side of the root held all that varies, it would
// take as many values as there are states, and nothing would be shared. Any shape is exact; a good one is
// only smaller.
#include "checker/store/tree_shape.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdlib>
#include <utility>

#include "checker/store/hash.h"

namespace trawl::checker {
namespace {

using model::Word;
using Samples = std::vector<const Word*>;

/// Tells samples apart by hashes of more and more of their leaves.
class Variety {
 public:
  explicit Variety(const Samples& samples)
      : samples_(samples), hashes_(samples.size(), 1), table_(std::bit_ceil(2 * samples.size() + 1)) {
    if (!samples.empty()) {
      distinct_.push_back(samples.front());
    }
  }

  void include(std::size_t leaf) {
    const auto differs = [&](const Word* sample) {
      return TreeShape::leaf_of(sample, leaf) != TreeShape::leaf_of(samples_.front(), leaf);
    };
    if (distinct_.size() == samples_.size() || std::ranges::none_of(samples_, differs)) {
      return;
    }
    std::ranges::fill(table_, 0);
    distinct_.clear();
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      hashes_[index] = stir(stir(hashes_[index], 1), TreeShape::leaf_of(samples_[index], leaf));
      if (is_new(hashes_[index])) {
        distinct_.push_back(samples_[index]);
      }
    }
  }

  /// One sample for each value of the leaves so far.
  [[nodiscard]] const Samples& distinct() const { return distinct_; }

 private:
  bool is_new(Word hash) {
    const std::size_t mask = table_.size() - 1;
    std::size_t slot = (hash >> TreeShape::leaf_bits) & mask;
    while (table_[slot] != 0 && table_[slot] != hash) {
      slot = (slot + 1) & mask;
    }
    return std::exchange(table_[slot], hash) == 0;
  }

  const Samples& samples_;
  std::vector<Word> hashes_;
  std::vector<Word> table_;
  Samples distinct_;
};

/// The first leaf of the right side. It lets the side that varies more vary least, and then lies nearest the
/// middle.
std::uint32_t best_split(std::uint32_t begin, std::uint32_t end, const Samples& samples) {
  std::vector<std::size_t> on_the_right(end - begin);
  Variety right(samples);
  for (std::uint32_t leaf = end - 1; leaf > begin; --leaf) {
    right.include(leaf);
    on_the_right[leaf - begin] = right.distinct().size();
  }
  Variety left(samples);
  std::uint32_t best = begin;
  std::pair<std::size_t, std::int64_t> least_cost;
  for (std::uint32_t split = begin + 1; split < end; ++split) {
    left.include(split - 1);
    const std::pair cost(std::max(left.distinct().size(), on_the_right[split - begin]),
                         std::abs(std::int64_t{split - begin} - std::int64_t{end - split}));
    if (best == begin || cost < least_cost) {
      best = split;
      least_cost = cost;
    }
  }
  return best;
}

Samples distinct_in(std::uint32_t begin, std::uint32_t end, const Samples& samples) {
  Variety variety(samples);
  for (std::uint32_t leaf = begin; leaf < end; ++leaf) {
    variety.include(leaf);
  }
  return variety.distinct();
}

}  // namespace

TreeShape::TreeShape(std::size_t state_bits, std::span<const model::Bits> samples)
    : leaf_count_(
          static_cast<std::uint32_t>(std::max<std::size_t>((state_bits + leaf_bits - 1) / leaf_bits, 2))),
      places_(leaf_count_) {
  Samples states;
  for (const model::Bits& sample : samples) {
    states.push_back(sample.data());
  }
  build(0, leaf_count_, states);
  assert(std::size_t{leaf_count_} * leaf_bits >= state_bits && places_.size() == 2 * leaf_count_ - 1);
}

std::uint32_t TreeShape::build(std::uint32_t begin, std::uint32_t end, const Samples& samples) {
  if (end - begin == 1) {
    return begin;
  }
  const Samples distinct = distinct_in(begin, end, samples);
  const std::uint32_t split = best_split(begin, end, distinct);
  const std::uint32_t left = build(begin, split, distinct);
  const std::uint32_t right = build(split, end, distinct);
  const std::uint32_t height = std::max(places_[left].height, places_[right].height) + 1;
  places_.push_back({.height = height, .left = left, .right = right});
  return root();
}

}  // namespace trawl::checker
