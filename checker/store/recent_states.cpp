#include "checker/store/recent_states.h"

#include <algorithm>
#include <bit>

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
      slot_shift_(static_cast<std::uint32_t>(std::countl_zero(slot_count(state_words) - 1))),
      is_off_(is_on ? 0 : 1),
      pages_(slot_count(state_words) * state_words * sizeof(model::Word)) {
  // A slot starts with a state that belongs elsewhere. Zeros will do for all but the first.
  model::Word* const first = pages_.as<model::Word>();
  while (slot_of(first, state_words) == 0) {
    ++*first;
  }
}

}  // namespace trawl::checker
