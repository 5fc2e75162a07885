// What Trawl asks of its MPI plug-in. Only the plug-in links MPI, so that nobody else needs it or waits for
// it to load. Both come from one build; this is no public interface.
#pragma once

#include <cstdint>

namespace trawl::checker {

/// Only one thread calls it, and every rank makes the same calls. A call that fails ends all the ranks.
struct Transport {
  int rank;
  int count;
  /// Sends one number to each rank, and receives one from each.
  void (*swap_numbers)(const std::int64_t* sent, std::int64_t* received);
  /// Sends `sent_sizes[r]` words from `sent[r]` to each rank `r`. What arrives lies end to end, by rank.
  void (*swap_words)(const std::uint64_t* const* sent, const std::int64_t* sent_sizes,
                     std::uint64_t* received, const std::int64_t* received_sizes);
  /// The last call.
  void (*finish)();
  /// Ends all the ranks with this exit status, whatever they are doing.
  void (*abort)(int status);
};

/// Raise its number with any change to `Transport`, so that a stale plug-in is refused.
inline constexpr const char* transport_entry_point = "trawl_start_transport_1";
using StartTransport = Transport (*)();

}  // namespace trawl::checker
