// Stands in for checker/explore/workers.cpp. TBB's library is not instrumented, so ThreadSanitizer cannot see
// it hand work over, and would take every level for a race. These threads it can follow, with nothing
// suppressed. They also share far smaller pieces, so that they meet more often.
#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "checker/explore/workers.h"

namespace trawl::checker {

struct Workers::Arena {};

Workers::Workers(unsigned threads) : count_(std::max(threads, 1U)) {}

Workers::~Workers() = default;

void Workers::share(std::uint64_t begin, std::uint64_t end, const Task& task) {
  constexpr std::uint64_t run = 4;
  std::atomic<std::uint64_t> next = begin;
  // Relaxed, since an order between the threads that the search itself does not make would hide its races.
  const auto take = [&next] { return next.fetch_add(run, std::memory_order_relaxed); };
  const auto work = [&](unsigned worker) {
    for (std::uint64_t first = take(); first < end; first = take()) {
      if (!task(worker, first, std::min(first + run, end))) {
        next.store(end, std::memory_order_relaxed);
      }
    }
  };
  std::vector<std::future<void>> others;
  for (unsigned worker = 1; worker < count_ && worker * run < end - begin; ++worker) {
    others.push_back(std::async(std::launch::async, work, worker));
  }
  work(0);
  for (std::future<void>& other : others) {
    other.get();
  }
}

}  // namespace trawl::checker
