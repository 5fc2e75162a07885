// A job cannot be paused without keeping its memory, so each turn starts it again. Turns grow fast enough
// that all the lost ones together take little more than the longest of them.
#include "verify/turns.h"

#include <algorithm>
#include <deque>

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

/// Nothing for no limit. `left` is the time until the deadline, and `others` wait for their turns.
std::optional<Duration> length_of_turn(const Waiting& next, std::size_t others,
                                       std::optional<Duration> left) {
  const Duration usual = next.had ? std::max<Duration>(*next.had * growth, first_turn) : first_turn;
  if (!left) {
    return others == 0 ? std::nullopt : std::optional(usual);
  }
  const Duration share = std::max(*left, Duration()) / static_cast<Duration::rep>(others + 1);
  return others == 0 || share < usual * growth ? share : usual;
}

}  // namespace

void Turns::take(std::size_t count, Deadline deadline) const {
  std::deque<Waiting> queue;
  for (std::size_t job = 0; job < count; ++job) {
    queue.push_back({job});
  }
  while (!queue.empty()) {
    const Waiting next = queue.front();
    queue.pop_front();
    const Clock::time_point start = now();
    const std::optional<Duration> length =
        length_of_turn(next, queue.size(), deadline ? std::optional(*deadline - start) : std::nullopt);
    const bool would_get_further = !length || !next.had || *length > *next.had;
    if (would_get_further && !attempt(next.job, length ? Deadline(start + *length) : std::nullopt) &&
        length) {
      queue.push_back({next.job, length});
    } else {
      finish(next.job);
    }
  }
}

}  // namespace trawl::verify
