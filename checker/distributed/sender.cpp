#include "checker/distributed/sender.h"

#include <algorithm>
#include <bit>
#include <new>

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
    : space_(space),
      words_(space.context.program.state_words()),
      expander_(space.context.engine, space.context.watchdog.flag()),
      monitor_(space.context.program, checklist, expander_),
      canonicaliser_(space.context.symmetry),
      reduces_(!space.context.symmetry.is_trivial()),
      outboxes_(rank_count),
      recent_slots_(std::bit_ceil(recent_words / words_)),
      recent_(recent_slots_ * words_),
      slot_is_used_(recent_slots_) {}

bool Sender::expand(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
  Watchdog& watchdog = space_.context.watchdog;
  try {
    if (!codec_) {
      codec_ = std::make_unique<StateCodec>(space_.store.nodes());
    }
    for (std::uint64_t number = begin; number < end; ++number) {
      const ir::Word* state = codec_->decode(space_.store.key(number));
      monitor_.begin_state(state, depth);
      if (!expander_.expand(state, [this](Steps steps) { receive(steps); }) || watchdog.stopped()) {
        return false;
      }
      monitor_.end_state();
    }
  } catch (const std::bad_alloc&) {
    // At once, since another thread may be deep in a step.
    watchdog.stop(Stop::MemoryLimit);
  }
  return !watchdog.stopped();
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

void Sender::receive(Steps steps) {
  for (const Step step : steps) {
    monitor_.see_step(step);
    if (step.end() != StepEnd::Changed) {
      continue;
    }
    if (reduces_) {
      canonicaliser_.canonicalise(step.successor());
    }
    const std::span<const ir::Word> successor(step.successor(), words_);
    const std::uint64_t hash = hash_of(successor);
    if (!was_just_sent(successor, hash)) {
      ir::Bits& outbox = outboxes_[owner_of(hash, outboxes_.size())];
      outbox.insert(outbox.end(), successor.begin(), successor.end());
    }
  }
}

/// If not, it remembers `state`.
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
