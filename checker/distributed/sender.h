// Which rank owns a state, and the outboxes in which successors wait for the next exchange.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "checker/explore/level_walker.h"
#include "checker/store/hash.h"
#include "checker/store/state_writer.h"

namespace trawl::checker {

/// The store's hash is stirred again, so that a rank's states fill its own index evenly.
inline std::size_t owner_of(std::span<const ir::Word> state, std::size_t rank_count) {
  constexpr unsigned half = model::word_bits / 2;
  return (stir(hash_of(state.data(), state.size()), 1) >> half) * rank_count >> half;
}

/// One thread's share of a rank's work: expands and judges states, stores the successors that are the
/// rank's own, and sorts the others by owner.
class Sender : public LevelWalker {
 public:
  Sender(StateSpace& space, const Checklist& checklist, std::size_t own_rank, std::size_t rank_count);

  /// Expands the states numbered `begin` up to `end`. Returns false if the watchdog stopped it.
  bool expand(std::uint64_t begin, std::uint64_t end, std::size_t depth);
  /// Moves the successors that belong to `rank` to the end of `words`.
  void hand_over(std::size_t rank, ir::Bits& words);
  /// Until then, the store may lack some of the rank's own.
  void flush();
  /// Lets go of the store until the next `expand`, so that it can be reshaped. Only after `flush`.
  void detach();

 private:
  StateStore& own_store_;
  std::unique_ptr<StateWriter> writer_;
  std::size_t own_rank_;
  std::size_t words_;
  /// By rank.
  std::vector<ir::Bits> outboxes_;
};

}  // namespace trawl::checker
