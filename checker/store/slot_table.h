// An insert-only hash table of nonzero words that grows by itself. See docs/internals/store.md.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "checker/store/memory.h"
#include "model/bits.h"

namespace trawl::checker {

/// A bijection that spreads every bit of `word` over the high bits, and leaves 0 alone.
constexpr model::Word scramble(model::Word word) {
  word *= 0x9e3779b97f4a7c15;
  word ^= word >> 32;
  return word * 0xd6e8feb86659fd93;
}

/// The slots of a table at one size. An entry lies in the first slot that was free, counting from the start
/// of the cache line that its high bits name.
class Slots {
 public:
  static constexpr std::size_t line_slots = cache_line_bytes / sizeof(model::Word);

  Slots() = default;
  Slots(model::Word* words, unsigned log_size)
      : words_(words), shift_(model::word_bits - log_size), mask_(model::low_mask(log_size)) {}

  [[nodiscard]] std::size_t size() const { return mask_ + 1; }
  [[nodiscard]] std::size_t home(model::Word entry) const { return (entry >> shift_) & ~(line_slots - 1); }
  [[nodiscard]] std::size_t after(std::size_t slot) const { return (slot + 1) & mask_; }
  [[nodiscard]] model::Word at(std::size_t slot) const {
    return std::atomic_ref(words_[slot]).load(std::memory_order_acquire);
  }
  /// Harmless even after the table has moved.
  void prefetch(model::Word entry) const { __builtin_prefetch(words_ + home(entry)); }

  /// Puts `entry` in `slot` if that is free. Returns what was there, and so 0 if it did.
  [[nodiscard]] model::Word claim(std::size_t slot, model::Word entry) const {
    model::Word found = 0;
    std::atomic_ref(words_[slot]).compare_exchange_strong(found, entry, std::memory_order_acq_rel);
    return found;
  }

  /// Returns whether `entry` is new.
  [[nodiscard]] bool insert(model::Word entry) const {
    for (std::size_t line = home(entry);; line = (line + line_slots) & mask_) {
      // Reading the whole line without a branch is quicker than mispredicting where the entry lies.
      bool is_present = false;
#pragma GCC unroll 8
      for (std::size_t offset = 0; offset < line_slots; ++offset) {
        is_present |= at(line + offset) == entry;
      }
      if (is_present) {
        return false;
      }
      for (std::size_t slot = line; slot < line + line_slots; ++slot) {
        model::Word found = at(slot);
        if (found == 0) {
          found = claim(slot, entry);
        }
        if (found == 0 || found == entry) {
          return found == 0;
        }
      }
    }
  }

 private:
  model::Word* words_ = nullptr;
  unsigned shift_ = model::word_bits - 1;
  std::size_t mask_ = 0;
};

class SlotTable {
 public:
  class Handle;
  class Visit;

  /// It will not grow past 2 to the power of `greatest_log_size` slots.
  SlotTable(MemoryBudget& budget, unsigned greatest_log_size);

  /// Only while nobody inserts.
  [[nodiscard]] const Slots& slots() const { return slots_; }

 private:
  void reserve(std::uint64_t entries);
  void grow();
  void start_moving(const Slots& target);
  bool move_one_part();
  void help_to_grow();

  MemoryBudget& budget_;
  Charge charge_;
  Pages pages_;
  Slots slots_;
  unsigned log_size_;
  unsigned greatest_log_size_;
  std::atomic<bool> growing_ = false;
  std::atomic<std::uint64_t> capacity_;
  /// The entries, and the room that handles have set aside for more.
  alignas(cache_line_bytes) std::atomic<std::uint64_t> reserved_ = 0;

  /// Guards all that follows.
  std::mutex mutex_;
  std::vector<const Handle*> handles_;
  Slots target_;
  std::size_t next_to_move_ = 0;
  std::size_t end_of_move_ = 0;
  std::atomic<std::size_t> moved_ = 0;
};

/// One thread's way into a table, which must outlive it.
class alignas(cache_line_bytes) SlotTable::Handle {
 public:
  explicit Handle(SlotTable& table);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  void prefetch(model::Word entry) const { slots_.prefetch(entry); }

 private:
  friend class SlotTable;
  friend class Visit;

  SlotTable& table_;
  /// As of the last visit.
  Slots slots_;
  std::uint64_t room_ = 0;
  std::atomic<bool> is_inside_ = false;
};

/// Keeps the table from moving while it lives. A thread makes one visit at a time, and a short one.
class SlotTable::Visit {
 public:
  /// Makes room for `most_entries` more. Throws std::bad_alloc if the table cannot grow.
  Visit(Handle& handle, std::size_t most_entries);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { handle_.is_inside_.store(false, std::memory_order_release); }

  [[nodiscard]] Slots slots() const { return handle_.slots_; }
  void count_added(std::size_t entries) const { handle_.room_ -= entries; }

 private:
  Handle& handle_;
};

}  // namespace trawl::checker
