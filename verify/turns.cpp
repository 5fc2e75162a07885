// A job cannot be paused without keeping its memory, so each turn starts it again. Turns grow fast enough
// that all the lost ones together take little more than the longest of them.
#include "verify/turns.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace trawl::verify {
namespace {

using Duration = Turns::Clock::duration;

constexpr std::chrono::seconds first_turn{10};
constexpr int growth = 4;

struct Waiting {
  std::size_t job = 0;
  /// How long its latest turn was.
  std::optional<Duration> had;
};

/// Nothing for no limit. `share` is the job's part of the time until the deadline.
std::optional<Duration> length_of_turn(const Waiting& next, bool is_alone, std::optional<Duration> share) {
  const Duration usual = next.had ? std::max<Duration>(*next.had * growth, first_turn) : first_turn;
  return is_alone || (share && *share < usual * growth) ? share : usual;
}

}  // namespace

void Turns::take(std::size_t count, Deadline deadline) const {
  std::vector<Waiting> round;
  for (std::size_t job = 0; job < count; ++job) {
    round.push_back({job});
  }
  while (!round.empty()) {
    std::vector<Waiting> later;
    Duration::rep sharers = std::ssize(round);
    for (const Waiting& next : round) {
      const Clock::time_point start = now();
      const std::optional<Duration> length = length_of_turn(
          next, sharers == 1 && later.empty(),
          deadline ? std::optional(std::max(*deadline - start, Duration()) / sharers) : std::nullopt);
      --sharers;
      const bool would_get_further = !length || !next.had || *length > *next.had;
      if (would_get_further && !attempt(next.job, length ? Deadline(start + *length) : std::nullopt) &&
          length) {
        later.push_back({next.job, length});
      } else {
        finish(next.job);
      }
    }
    round = std::move(later);
  }
}

}  // namespace trawl::verify
