// Shares the time of one command among jobs, so that a slow one does not keep the others from their answers.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

namespace trawl::verify {

struct Turns {
  using Clock = std::chrono::steady_clock;
  using Deadline = std::optional<Clock::time_point>;

  /// Runs a job from its start, and returns false if it needs more time than it was given.
  std::function<bool(std::size_t job, Deadline deadline)> attempt;
  /// Called once for each job, when its latest attempt is the last.
  std::function<void(std::size_t job)> finish;
  std::function<Clock::time_point()> now = &Clock::now;

  /// Attempts each of `count` jobs in order, and then those that need more time, with more.
  void take(std::size_t count, Deadline deadline) const;
};

}  // namespace trawl::verify
