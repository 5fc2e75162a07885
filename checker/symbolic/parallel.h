// Parallel loops in fixed batches, so that results can be merged in an order that threads do not affect.
#pragma once

#include <cstddef>
#include <functional>

namespace trawl::checker::symbolic {

/// Runs `work`, whose calls of `in_batches` then use this many threads; 0 is one for each core.
void with_threads(unsigned threads, const std::function<void()>& work);

inline constexpr std::size_t batch_size = 32;

constexpr std::size_t batch_count(std::size_t count) {
  return (count + batch_size - 1) / batch_size;
}

/// Calls `work(batch, index)` for each index below `count`. One thread does a whole batch, in order.
void in_batches(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace trawl::checker::symbolic
