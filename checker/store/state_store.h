// The set of visited states. See docs/internals/store.md.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "checker/store/state_codec.h"

namespace trawl::checker {

/// How wide states are kept: as trees whose parts they share, or each whole, which is quicker and larger.
enum class StoreLayout : std::uint8_t { Tree, Flat };

/// Exact, and grows by itself. States are numbered from 0 in the order in which they arrive.
/// Each thread adds states through its own StoreWriter, and makes and reads keys with its own StateCodec.
class StateStore {
 public:
  StateStore(std::size_t state_bits, MemoryBudget& budget);
  /// Only states of more than one word can be flat.
  StateStore(std::size_t state_bits, MemoryBudget& budget, StoreLayout layout);

  [[nodiscard]] bool is_flat() const { return contents_->flat != nullptr; }
  [[nodiscard]] NodeTable& nodes() { return contents_->nodes; }
  [[nodiscard]] std::uint64_t size() const {
    return is_flat() ? contents_->flat->size() : contents_->keys.size();
  }
  /// `number` must be below what `size()` was at some moment when no writer was at work.
  [[nodiscard]] StateKey key(std::uint64_t number) const {
    return is_flat() ? number : contents_->keys[number];
  }

  /// Whether the states share their parts so badly that `reshape` is worth its time.
  [[nodiscard]] bool wants_reshaping() const;
  /// Stores the states again, in a tree that is fitted to them, or flat if even that saves little. Their
  /// numbers stay and their keys change, so no codec or writer may exist. It gives up, and changes nothing,
  /// on `stop` or for want of memory.
  void reshape(const std::atomic<bool>& stop);

 private:
  friend class StoreWriter;
  friend class StateNumbers;

  struct Contents {
    Contents(const TreeShape& shape, StoreLayout layout, MemoryBudget& budget);

    /// If there is one, it holds the states, and the rest stays empty.
    std::unique_ptr<FlatTable> flat;
    NodeTable nodes;
    /// The set of keys, each scrambled so that it is its own hash.
    SlotTable table;
    WordArray keys;
    /// The table cannot hold key 0.
    std::atomic<bool> has_zero = false;
  };

  TreeShape fitted_shape();
  bool copy_to(StateStore& other, const std::atomic<bool>& stop);
  void refit(const std::atomic<bool>& stop);
  void flatten(const std::atomic<bool>& stop);

  std::size_t state_bits_;
  MemoryBudget& budget_;
  std::unique_ptr<Contents> contents_;
  std::uint64_t size_when_shaped_ = 0;
};

/// Adds keys in batches, so that their cache misses overlap. After std::bad_alloc, the store may lack some.
class alignas(2 * cache_line_bytes) StoreWriter {
 public:
  explicit StoreWriter(StateStore& store);

  /// A flat store takes states through this, and no keys. Null for any other.
  [[nodiscard]] FlatWriter* flat() const { return flat_.get(); }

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

  /// The search for one waiting key.
  struct Probe {
    model::Word entry;
    /// The start of the line to read next, or the slot to claim.
    std::size_t slot;
    std::size_t position;
  };

  void insert_waiting();
  void mark_fresh(Slots slots, std::size_t count);
  void number_fresh();

  StateStore::Contents& store_;
  std::unique_ptr<FlatWriter> flat_;
  SlotTable::Handle handle_;
  std::array<StateKey, batch_size> waiting_{};
  std::array<Probe, batch_size> to_read_{};
  std::array<Probe, batch_size> to_claim_{};
  /// For each waiting key, 1 if it is new.
  std::array<std::uint32_t, batch_size> is_fresh_{};
  /// In the table, but without numbers yet.
  std::array<StateKey, 2 * batch_size> fresh_{};
  std::uint32_t waiting_count_ = 0;
  std::uint32_t fresh_count_ = 0;
};

}  // namespace trawl::checker
