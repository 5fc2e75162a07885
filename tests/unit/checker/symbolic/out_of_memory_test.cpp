// Replaces `operator new` in this program, so that any one allocation can be made to fail.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "checker/search.h"
#include "model/compile.h"

// The sanitizers bring their own.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TRAWL_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TRAWL_SANITIZED
#endif
#endif

#ifndef TRAWL_SANITIZED

namespace {

/// The allocation that brings it to 0 fails.
thread_local std::size_t allocations_left = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  const bool fails = allocations_left != 0 && --allocations_left == 0;
  void* memory = fails ? nullptr : std::malloc(bytes);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace trawl::checker {
namespace {

TEST_CASE("symbolic: wherever the memory runs out, what is violated does not hold") {
  const model::Model model = model::compile(make_source("test.trawl", R"(
    symbolic last: 23..24
    var count: 0..24
    action raise when count < last { count += 1 }
    invariant small: count < 24
    reachable large: count == 23
  )"));
  // TBB sets itself up once in a process. If that fails, every later use of it waits for ever.
  search(model.program, {.threads = 1, .keep_going = true});
  std::size_t stopped = 0;
  for (std::size_t failing = 1, left = 0; left == 0; ++failing) {
    SearchResult result;
    allocations_left = failing;
    try {
      result = search(model.program, {.threads = 1, .keep_going = true});
    } catch (const std::bad_alloc&) {
      continue;
    }
    left = std::exchange(allocations_left, 0);
    CAPTURE(failing);
    REQUIRE(result.findings[0].status != Status::NoCounterexample);
    REQUIRE(result.findings[1].status != Status::Unwitnessed);
    stopped += result.stop == Stop::MemoryLimit ? 1 : 0;
  }
  CHECK(stopped > 100);
}

}  // namespace
}  // namespace trawl::checker

#endif
