// The set of visited states. See docs/internals/store.md.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "checker/store/state_codec.h"

namespace trawl::checker {

/// Exact, and grows by itself. States are numbered from 0 in the order in which they arrive.
/// Each thread adds keys through its own StoreWriter, and makes and reads them with its own StateCodec.
class StateStore {
 public:
  StateStore(std::size_t state_bits, MemoryBudget& budget);

  [[nodiscard]] NodeTable& nodes() { return nodes_; }
  [[nodiscard]] std::uint64_t size() const { return keys_.size(); }
  /// `number` must be below what `size()` was at some moment when no writer was at work.
  [[nodiscard]] StateKey key(std::uint64_t number) const { return keys_[number]; }

 private:
  friend class StoreWriter;
  friend class StateNumbers;

  NodeTable nodes_;
  /// Of scrambled keys.
  SlotTable table_;
  /// The table cannot hold key 0.
  std::atomic<bool> has_zero_ = false;
  WordArray keys_;
};

/// Adds keys in batches, so that their cache misses overlap. After std::bad_alloc, the store may lack some.
class StoreWriter {
 public:
  explicit StoreWriter(StateStore& store) : store_(store), handle_(store.table_) {}

  /// The key is in the store by the next `flush` at the latest.
  void add(StateKey key) {
    handle_.prefetch(scramble(key));
    waiting_[waiting_count_++] = key;
    if (waiting_count_ == batch_size) {
      insert_waiting();
    }
  }

  void flush();

 private:
  static constexpr std::size_t batch_size = 256;

  void insert_waiting();
  void number_fresh();

  StateStore& store_;
  SlotTable::Handle handle_;
  std::array<StateKey, batch_size> waiting_{};
  /// In the table, but without numbers yet.
  std::array<StateKey, 2 * batch_size> fresh_{};
  std::uint32_t waiting_count_ = 0;
  std::uint32_t fresh_count_ = 0;
};

}  // namespace trawl::checker
