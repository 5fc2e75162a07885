// Where a search's large allocations come from, and what keeps them within its limit.
#pragma once

#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace trawl::checker {

inline constexpr std::size_t cache_line_bytes = 64;

/// 80% of what the cgroup or the machine allows.
std::uint64_t default_memory_limit();

/// The bytes of this process that are in memory and belong to no file; 0 if the system will not say.
std::uint64_t resident_bytes();

/// Counts the bytes in use. Threads share it freely.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::uint64_t limit) : limit_(limit) {}

  /// Throws std::bad_alloc, and charges nothing, if that would pass the limit.
  void charge(std::uint64_t bytes);
  void refund(std::uint64_t bytes) { used_ -= bytes; }
  [[nodiscard]] bool has_room_for(std::uint64_t bytes) const { return bytes <= limit_ - used(); }
  [[nodiscard]] std::uint64_t used() const { return used_; }
  [[nodiscard]] std::uint64_t limit() const { return limit_; }

 private:
  std::uint64_t limit_;
  std::atomic<std::uint64_t> used_ = 0;
};

/// Bytes charged to a budget for as long as this lives.
class Charge {
 public:
  explicit Charge(MemoryBudget& budget, std::uint64_t bytes = 0) : budget_(&budget) { add(bytes); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { budget_->refund(bytes_); }

  /// Throws std::bad_alloc past the limit.
  void add(std::uint64_t bytes) {
    budget_->charge(bytes);
    bytes_ += bytes;
  }
  void remove(std::uint64_t bytes) {
    assert(bytes <= bytes_);
    budget_->refund(bytes);
    bytes_ -= bytes;
  }

 private:
  MemoryBudget* budget_;
  std::uint64_t bytes_ = 0;
};

/// Zeroed memory straight from the system, on huge pages if it is large. A page takes room once it is
/// touched.
class Pages {
 public:
  Pages() = default;
  /// Throws std::bad_alloc.
  explicit Pages(std::size_t bytes);

  template <typename T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(start_);
  }
  /// Gives whole pages, which nobody will read again, back to the system.
  void discard(std::size_t offset, std::size_t bytes) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* mapping) const;
  };

  std::unique_ptr<void, Unmap> mapping_{nullptr, Unmap{0}};
  void* start_ = nullptr;
};

}  // namespace trawl::checker
