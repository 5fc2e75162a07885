#include "checker/explore/watchdog.h"

#include <algorithm>
#include <chrono>
#include <new>

namespace trawl::checker {
namespace {

constexpr std::chrono::milliseconds tick{10};
constexpr unsigned ticks_between_reports = 10;

}  // namespace

Watchdog::Watchdog(const SearchOptions& options)
    : options_(options),
      memory_(options.limits.memory ? *options.limits.memory : default_memory_limit()),
      resident_at_start_(resident_bytes()) {
  check_time_and_interrupt();
  thread_ = std::thread([this] { watch(); });
}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

std::optional<Stop> Watchdog::reason() const {
  const Stop reason = reason_;
  return reason == Stop::Exhausted ? std::nullopt : std::optional(reason);
}

void Watchdog::stop(Stop reason) {
  Stop none = Stop::Exhausted;
  reason_.compare_exchange_strong(none, reason);
  stopped_ = true;
}

void Watchdog::report_states(std::uint64_t states) {
  states_.store(states, std::memory_order_relaxed);
  if (options_.limits.states && states > *options_.limits.states) {
    stop(Stop::StateLimit);
  }
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  for (unsigned ticks = 1; !wake_.wait_for(lock, tick, [this] { return finished_; }); ++ticks) {
    check_time_and_interrupt();
    try {
      const std::uint64_t memory = check_memory();
      if (options_.on_progress && ticks % ticks_between_reports == 0) {
        options_.on_progress({states_, depth_, memory});
      }
    } catch (const std::bad_alloc&) {
      stop(Stop::MemoryLimit);
    }
  }
}

void Watchdog::check_time_and_interrupt() {
  const Limits& limits = options_.limits;
  if (limits.interrupt != nullptr && *limits.interrupt) {
    stop(Stop::Interrupted);
  }
  if (limits.deadline && std::chrono::steady_clock::now() >= *limits.deadline) {
    stop(Stop::TimeLimit);
  }
}

/// Returns the bytes in use.
std::uint64_t Watchdog::check_memory() {
  const std::uint64_t grown = std::max(resident_bytes(), resident_at_start_) - resident_at_start_;
  if (grown > memory_.limit()) {
    stop(Stop::MemoryLimit);
  }
  return std::max(grown, memory_.used());
}

}  // namespace trawl::checker
