#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "checker/interface/options.h"
#include "checker/interface/results.h"
#include "checker/store/memory.h"

namespace trawl::checker {

/// Abandons a long computation once the watchdog has stopped the search. The watchdog has the reason.
class Stopped : public std::exception {};

/// Enforces a search's limits and reports its progress, from a thread of its own. Threads share it freely.
///
/// Charge large allocations to `memory()` before making them, and on std::bad_alloc call
/// `stop(Stop::MemoryLimit)`. What is not charged, such as a solver's memory, is noticed a moment later.
class Watchdog {
 public:
  /// `options` must outlive it.
  explicit Watchdog(const SearchOptions& options);
  ~Watchdog();

  /// Set once the search must end; for `model::Interpreter` and other long loops.
  [[nodiscard]] const std::atomic<bool>* flag() const { return &stopped_; }
  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  /// The first reason given to `stop`.
  [[nodiscard]] std::optional<Stop> reason() const;
  void stop(Stop reason);

  /// Says how many states are stored, and stops the search if they are more than the limit.
  void report_states(std::uint64_t states);
  void report_depth(std::uint64_t depth) { depth_.store(depth, std::memory_order_relaxed); }
  [[nodiscard]] MemoryBudget& memory() { return memory_; }

 private:
  void watch();
  void check_time_and_interrupt();
  std::uint64_t check_memory();

  const SearchOptions& options_;
  std::atomic<bool> stopped_ = false;
  /// `Stop::Exhausted` stands for no reason yet.
  std::atomic<Stop> reason_ = Stop::Exhausted;
  // The rest changes often, so it must not share a cache line with `stopped_`, which every loop polls.
  alignas(cache_line_bytes) std::atomic<std::uint64_t> states_ = 0;
  std::atomic<std::uint64_t> depth_ = 0;
  MemoryBudget memory_;
  std::uint64_t resident_at_start_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace trawl::checker
