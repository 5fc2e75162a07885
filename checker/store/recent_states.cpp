#include "checker/store/recent_states.h"

#include <algorithm>
#include <bit>

#include "checker/store/hash.h"

namespace trawl::checker {
namespace {

/// More would find few more repeats, and would no longer stay in the processor's nearest caches.
constexpr std::size_t most_slots = 4096;
constexpr std::size_t most_words = 8192;
constexpr std::size_t least_slots = 16;

std::size_t slot_count(std::size_t state_words) {
  return std::bit_floor(std::clamp(most_words / state_words, least_slots, most_slots));
}

}  // namespace

RecentStates::RecentStates(std::size_t state_words, bool is_on)
    : state_words_(static_cast<std::uint32_t>(state_words)),
      slot_mask_(static_cast<std::uint32_t>(slot_count(state_words) - 1)),
      is_off_(is_on ? 0 : 1),
      pages_(slot_count(state_words) * state_words * sizeof(model::Word)) {
  model::Word* const slots = pages_.as<model::Word>();
  // A slot starts with a state that belongs elsewhere. Zeros will do for all but one.
  const auto home_of = [&](const model::Word* state) { return slot_of(hash_of(state, state_words_)); };
  const std::size_t home_of_zeros = home_of(slots);
  model::Word* const stranger = slots + home_of_zeros * state_words_;
  while (home_of(stranger) == home_of_zeros) {
    ++*stranger;
  }
}

}  // namespace trawl::checker
