#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "checker/store/memory.h"
#include "model/base/bits.h"

namespace trawl::checker {

/// The successors that one thread has met lately, kept whole. Steps that commute reach one state from
/// neighbouring parents, so most successors come up again soon, and need no second trip to the store.
class RecentStates {
 public:
  /// Unless `is_on`, every state is new.
  RecentStates(std::size_t state_words, bool is_on);

  /// False only if it was called with `state` before.
  [[nodiscard]] bool is_new(const model::Word* state) { return is_new(state, state_words_); }
  /// For states of one word.
  [[nodiscard]] bool is_new(model::Word state) { return is_new(&state, 1); }

 private:
  /// A poor hash would only lose a few repeats, so it is a quick one.
  [[nodiscard, gnu::always_inline]] std::size_t slot_of(const model::Word* state, std::size_t words) const {
    constexpr model::Word odd_multiplier = 0xd6e8feb86659fd93;
    model::Word hash = 0;
    for (std::size_t word = 0; word < words; ++word) {
      hash = std::rotl(hash, 29) + state[word] * odd_multiplier;
    }
    return (words == 1 ? hash : hash * odd_multiplier) >> slot_shift_;
  }

  [[gnu::always_inline]] bool is_new(const model::Word* state, std::size_t words) {
    model::Word* const remembered = pages_.as<model::Word>() + slot_of(state, words) * words;
    model::Word difference = is_off_;
    for (std::size_t word = 0; word < words; ++word) {
      difference |= remembered[word] ^ state[word];
      remembered[word] = state[word];
    }
    return difference != 0;
  }

  std::uint32_t state_words_;
  std::uint32_t slot_shift_;
  std::uint32_t is_off_;
  Pages pages_;
};

}  // namespace trawl::checker
