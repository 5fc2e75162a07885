#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "checker/explore/safety_monitor.h"
#include "checker/explore/state_space.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {

/// The same on every rank, and unrelated to the store's hash, so that a rank's states fill its table evenly.
std::uint64_t hash_of(std::span<const ir::Word> state);

inline std::size_t owner_of(std::uint64_t hash, std::size_t rank_count) {
  constexpr unsigned half = model::word_bits / 2;
  return (hash >> half) * rank_count >> half;
}

/// One thread's share of a rank's work: expands and judges states, and sorts their successors by owner.
class alignas(2 * cache_line_bytes) Sender {
 public:
  Sender(StateSpace& space, const Checklist& checklist, std::size_t rank_count);

  /// Expands the states numbered `begin` up to `end`. Returns false if the watchdog stopped it.
  bool expand(std::uint64_t begin, std::uint64_t end, std::size_t depth);
  /// Moves the successors that belong to `rank` to the end of `words`.
  void hand_over(std::size_t rank, ir::Bits& words);
  /// Lets go of the store until the next `expand`, so that it can be reshaped.
  void detach() { codec_.reset(); }

  [[nodiscard]] const Expander& expander() const { return expander_; }
  [[nodiscard]] const SafetyMonitor& judge() const { return monitor_; }

 private:
  void receive(Steps steps);
  bool was_just_sent(std::span<const ir::Word> state, std::uint64_t hash);

  StateSpace& space_;
  std::size_t words_;
  Expander expander_;
  SafetyMonitor monitor_;
  Canonicaliser canonicaliser_;
  bool reduces_;
  std::unique_ptr<StateCodec> codec_;
  /// By rank.
  std::vector<ir::Bits> outboxes_;
  /// Whole states, by hash. Most successors are met several times within a short while.
  std::size_t recent_slots_;
  ir::Bits recent_;
  std::vector<std::uint8_t> slot_is_used_;
};

}  // namespace trawl::checker
