#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace trawl::checker {

/// The threads of one search. They start when first needed.
class Workers {
 public:
  /// Does the items `begin` up to `end`. No two calls with the same `worker` overlap. Returning false calls
  /// off the items that nobody has started.
  using Task = std::function<bool(unsigned worker, std::uint64_t begin, std::uint64_t end)>;

  /// 0 is one for each core.
  explicit Workers(unsigned threads);
  ~Workers();

  [[nodiscard]] unsigned count() const { return count_; }
  /// Deals out `begin` up to `end` in short runs and waits for them. A few items stay on the calling thread,
  /// as worker 0. An exception from a task calls off the rest and is thrown again here.
  void share(std::uint64_t begin, std::uint64_t end, const Task& task);

 private:
  struct Arena;

  unsigned count_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace trawl::checker
