// An insert-only hash table of nonzero words that grows by itself. See docs/internals/store.md.
#pragma once

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "checker/store/memory.h"
#include "model/base/bits.h"

namespace trawl::checker {

/// A bijection that spreads every bit of `word` over the high bits, and leaves 0 alone.
constexpr model::Word scramble(model::Word word) {
  word *= 0x9e3779b97f4a7c15;
  word ^= word >> 32;
  return word * 0xd6e8feb86659fd93;
}

/// The slots of a table at one size. An entry lies in the first slot that was free, counting from the start
/// of the cache line that its hash names. So a line fills from its start, and lines are in order of hashes.
class Slots {
 public:
  static constexpr std::size_t line_slots = cache_line_bytes / sizeof(model::Word);

  Slots() = default;
  /// The hash of an entry is its bits in `hash_mask`, which are the highest.
  Slots(model::Word* words, std::size_t lines, model::Word hash_mask)
      : words_(words), lines_(lines), hash_mask_(hash_mask) {}

  [[nodiscard]] std::size_t lines() const { return lines_; }
  [[nodiscard]] std::size_t size() const { return lines_ * line_slots; }
  [[nodiscard]] std::size_t home(model::Word entry) const {
    return static_cast<std::size_t>(__uint128_t{entry & hash_mask_} * lines_ >> model::word_bits) *
           line_slots;
  }
  [[nodiscard]] std::size_t after(std::size_t slot) const { return slot + 1 == size() ? 0 : slot + 1; }
  [[nodiscard]] std::size_t line_after(std::size_t line) const { return after(line + line_slots - 1); }
  [[nodiscard]] model::Word at(std::size_t slot) const {
    return std::atomic_ref(words_[slot]).load(std::memory_order_acquire);
  }
  /// Harmless even after the table has moved. GCC drops a call to it, as having no effect, unless it is
  /// inlined first; the same goes for its callers.
  [[gnu::always_inline]] void prefetch_slot(std::size_t slot) const { __builtin_prefetch(words_ + slot); }

  struct Glance {
    bool has_entry;
    /// How many slots are taken. If others are adding, it may name one that is no longer free.
    std::size_t fill;
  };

  /// Reads the line that starts at slot `line`. Reading all of it without a branch is quicker than
  /// mispredicting where the entry lies.
  [[nodiscard]] Glance glance(std::size_t line, model::Word entry) const {
    std::size_t matches = 0;
    std::size_t fill = 0;
#pragma GCC unroll 8
    for (std::size_t offset = 0; offset < line_slots; ++offset) {
      const model::Word found = at(line + offset);
      matches += found == entry ? 1 : 0;
      fill += found != 0 ? 1 : 0;
    }
    return {matches != 0, fill};
  }

  struct TagMatch {
    /// The least of the line's entries, each xor the tag. If one has the tag, this is the rest of that entry.
    model::Word rest = ~model::Word{0};
    /// As in Glance.
    std::size_t fill = 0;
  };

  /// Like `glance`, for a table whose entries are a tag in the high bits and a number in the low ones.
  [[nodiscard, gnu::always_inline]] TagMatch match(std::size_t line, model::Word tag) const {
    TagMatch found;
#pragma GCC unroll 8
    for (std::size_t offset = 0; offset < line_slots; ++offset) {
      const model::Word entry = at(line + offset);
      found.rest = std::min(found.rest, entry ^ tag);
      found.fill += entry != 0 ? 1 : 0;
    }
    return found;
  }

  /// Puts `entry` in `slot` if that is free. Returns what was there, and so 0 if it did.
  [[nodiscard]] model::Word claim(std::size_t slot, model::Word entry) const {
    model::Word found = 0;
    std::atomic_ref(words_[slot]).compare_exchange_strong(found, entry, std::memory_order_acq_rel);
    return found;
  }

  /// Returns whether `entry` is new.
  [[nodiscard]] bool insert(model::Word entry) const {
    for (std::size_t slot = home(entry);; slot = after(slot)) {
      model::Word found = at(slot);
      if (found == 0) {
        found = claim(slot, entry);
      }
      if (found == 0 || found == entry) {
        return found == 0;
      }
    }
  }

  /// For a slot that this thread has claimed. The hash must stay the same.
  void replace(std::size_t slot, model::Word entry) const {
    std::atomic_ref(words_[slot]).store(entry, std::memory_order_release);
  }

  /// For a free slot that no other thread can want.
  void put(std::size_t slot, model::Word entry) const { words_[slot] = entry; }

 private:
  model::Word* words_ = nullptr;
  std::size_t lines_ = 0;
  model::Word hash_mask_ = 0;
};

/// What a large table saves: time, by doubling when it is 3/4 full, or memory, by growing by half at 4/5.
enum class Thrift : std::uint8_t { Time, Memory };

class SlotTable {
 public:
  class Handle;
  class Visit;

  /// The highest `hash_bits` of an entry are its hash.
  SlotTable(MemoryBudget& budget, unsigned hash_bits, Thrift thrift);

  /// Only while nobody inserts.
  [[nodiscard]] const Slots& slots() const { return slots_; }

 private:
  void reserve(std::uint64_t entries);
  void grow();
  void start_moving(const Slots& target);
  bool move_one_part();
  void move_lines(std::size_t begin, std::size_t end) noexcept;
  void place_strays();
  void help_to_grow();

  MemoryBudget& budget_;
  Charge charge_;
  Thrift thrift_;
  model::Word hash_mask_;
  Pages pages_;
  Slots slots_;
  std::atomic<bool> growing_ = false;
  std::atomic<std::uint64_t> capacity_;
  /// The entries, and the room that handles have set aside for more.
  alignas(cache_line_bytes) std::atomic<std::uint64_t> reserved_ = 0;

  /// Guards all that follows.
  std::mutex mutex_;
  std::vector<const Handle*> handles_;
  Slots target_;
  /// The entries that belong outside the share of `target_` that their part has.
  std::vector<model::Word> strays_;
  // These three count lines.
  std::size_t next_to_move_ = 0;
  std::size_t end_of_move_ = 0;
  std::atomic<std::size_t> moved_ = 0;
};

/// One thread's way into a table, which must outlive it.
class alignas(cache_line_bytes) SlotTable::Handle {
 public:
  explicit Handle(SlotTable& table);
  ~Handle();

  [[gnu::always_inline]] void prefetch(model::Word entry) const { slots_.prefetch_slot(slots_.home(entry)); }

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
  void count_added(std::size_t entries) const {
    assert(entries <= handle_.room_);
    handle_.room_ -= entries;
  }

 private:
  Handle& handle_;
};

}  // namespace trawl::checker
