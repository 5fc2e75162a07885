#pragma once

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

  /// False only if it was called with `state` before. `hash` is the state's `hash_of`.
  [[nodiscard]] bool is_new(const model::Word* state, model::Word hash) {
    return is_new(state, hash, state_words_);
  }
  /// For states of one word.
  [[nodiscard]] bool is_new(model::Word state, model::Word hash) { return is_new(&state, hash, 1); }

 private:
  /// The store uses the other bits of the hash.
  [[nodiscard]] std::size_t slot_of(model::Word hash) const { return hash >> 8 & slot_mask_; }

  [[gnu::always_inline]] bool is_new(const model::Word* state, model::Word hash, std::size_t words) {
    model::Word* const remembered = pages_.as<model::Word>() + slot_of(hash) * words;
    model::Word difference = is_off_;
    for (std::size_t word = 0; word < words; ++word) {
      difference |= remembered[word] ^ state[word];
      remembered[word] = state[word];
    }
    return difference != 0;
  }

  std::uint32_t state_words_;
  std::uint32_t slot_mask_;
  std::uint32_t is_off_;
  Pages pages_;
};

}  // namespace trawl::checker
