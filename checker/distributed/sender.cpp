#include "checker/distributed/sender.h"

#include <algorithm>
#include <bit>

namespace trawl::checker {
namespace {

constexpr std::size_t recent_words = std::size_t{1} << 16;

}  // namespace

std::uint64_t hash_of(std::span<const ir::Word> state) {
  constexpr std::uint64_t odd_multiplier = 0xD6E8FEB86659FD93;
  constexpr unsigned half = model::word_bits / 2;
  const auto mix = [](std::uint64_t value) { return (value ^ value >> half) * odd_multiplier; };
  std::uint64_t hash = odd_multiplier;
  for (const ir::Word word : state) {
    hash = mix(hash + word);
  }
  hash = mix(hash);
  return hash ^ hash >> half;
}

Sender::Sender(StateSpace& space, const Checklist& checklist, std::size_t rank_count)
    : LevelWalker(space, checklist),
      words_(space.context.program.state_words()),
      outboxes_(rank_count),
      recent_slots_(std::bit_ceil(recent_words / words_)),
      recent_(recent_slots_ * words_),
      slot_is_used_(recent_slots_) {}

bool Sender::expand(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
  return walk(begin, end, depth, [this](const ir::Word* successor) { post({successor, words_}); });
}

void Sender::hand_over(std::size_t rank, ir::Bits& words) {
  ir::Bits& outbox = outboxes_[rank];
  if (words.empty()) {
    words.swap(outbox);
  } else {
    words.insert(words.end(), outbox.begin(), outbox.end());
    outbox.clear();
  }
}

void Sender::post(std::span<const ir::Word> successor) {
  const std::uint64_t hash = hash_of(successor);
  if (!was_just_sent(successor, hash)) {
    ir::Bits& outbox = outboxes_[owner_of(hash, outboxes_.size())];
    outbox.insert(outbox.end(), successor.begin(), successor.end());
  }
}

/// Whether `state` is in the cache of recent states. If it is not, it is put there.
bool Sender::was_just_sent(std::span<const ir::Word> state, std::uint64_t hash) {
  const std::size_t slot = hash & (recent_slots_ - 1);
  ir::Word* remembered = &recent_[slot * words_];
  if (*remembered == state.front() && slot_is_used_[slot] != 0 &&
      std::equal(state.begin(), state.end(), remembered)) {
    return true;
  }
  std::ranges::copy(state, remembered);
  slot_is_used_[slot] = 1;
  return false;
}

}  // namespace trawl::checker
