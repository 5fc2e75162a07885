// The hash of a state, or of a part of one. Nothing is ever decided by it alone.
#pragma once

#include <cstddef>

#include "model/base/bits.h"

namespace trawl::checker {

constexpr model::Word stir(model::Word hash, model::Word word) {
  constexpr model::Word odd_multiplier = 0x9e3779b97f4a7c15;
  const __uint128_t product = __uint128_t{hash ^ word} * odd_multiplier;
  return static_cast<model::Word>(product) ^ static_cast<model::Word>(product >> model::word_bits);
}

[[gnu::always_inline]] inline model::Word hash_of(const model::Word* words, std::size_t count) {
  model::Word hash = 0;
  for (std::size_t word = 0; word < count; ++word) {
    hash = stir(hash, words[word]);
  }
  return stir(hash, 0);
}

}  // namespace trawl::checker
