// Wide states kept whole, for when a tree would save little. See docs/internals/store.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/store/slot_table.h"
#include "checker/store/word_array.h"

namespace trawl::checker {

/// A set of states, numbered from 0 as they arrive. Each thread adds to it through its own FlatWriter.
class FlatTable {
 public:
  /// No state has this number, or a higher one.
  static constexpr std::uint64_t absent = 0xffff'fffe;

  FlatTable(std::size_t state_words, MemoryBudget& budget);

  [[nodiscard]] std::uint64_t size() const { return states_.size(); }
  /// It never moves.
  [[nodiscard]] const model::Word* state(std::uint64_t number) const { return states_.row(number); }

  /// Writes the number of each of `states`, which lie end to end, or `absent`. Only while nobody adds.
  void look_up(std::span<const model::Word> states, std::uint64_t* numbers) const;

  /// The half of an entry that is not its number. Never 0; different states may share one.
  [[nodiscard]] model::Word tag_of(const model::Word* state) const {
    model::Word hash = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      hash = stir(hash, state[word]);
    }
    return tag_of_hash(hash);
  }

 private:
  friend class FlatWriter;

  static constexpr unsigned number_bits = 32;
  static constexpr model::Word number_mask = model::low_mask(number_bits);
  /// In place of the number of a state that is being written. It becomes `absent` if memory runs out.
  static constexpr model::Word pending = number_mask;

  static constexpr model::Word stir(model::Word hash, model::Word word) {
    constexpr model::Word odd_multiplier = 0x9e3779b97f4a7c15;
    const __uint128_t product = __uint128_t{hash ^ word} * odd_multiplier;
    return static_cast<model::Word>(product) ^ static_cast<model::Word>(product >> model::word_bits);
  }
  static constexpr model::Word tag_of_hash(model::Word hash) { return (stir(hash, 0) | 1) << number_bits; }

  struct Found {
    /// The state's own slot, or else the first free one.
    std::size_t slot;
    std::uint64_t number;
  };

  [[nodiscard]] Found find(const Slots& slots, model::Word tag, const model::Word* state) const;
  [[nodiscard]] bool holds(std::uint64_t number, const model::Word* state) const;
  void prefetch_state(std::uint64_t number) const;

  std::size_t words_;
  /// Each entry is a tag and a number.
  SlotTable index_;
  WordArray states_;
};

/// Adds states in batches, so that their cache misses overlap. After std::bad_alloc, the table may lack some.
class FlatWriter {
 public:
  explicit FlatWriter(FlatTable& table);

  /// The state is in the table by the next `flush` at the latest. Those of one batch may change places.
  void add(const model::Word* state) {
    const std::size_t words = table_.words_;
    const std::uint32_t position = waiting_count_++;
    model::Word* const copy = &waiting_[position * words];
    model::Word hash = 0;
    for (std::size_t word = 0; word < words; ++word) {
      copy[word] = state[word];
      hash = FlatTable::stir(hash, state[word]);
    }
    tags_[position] = FlatTable::tag_of_hash(hash);
    handle_.prefetch(tags_[position]);
    if (position + 1 == batch_size) {
      flush();
    }
  }

  void flush();

 private:
  static constexpr std::size_t batch_size = 256;

  /// The search for one waiting state.
  struct Probe {
    std::uint32_t position;
    /// The start of the line to read, the slot to claim, or the number to compare with. Slots may be more
    /// than numbers.
    std::uint64_t place;
  };

  void read_lines(Slots slots);
  void claim_slots(const SlotTable::Visit& visit);
  void publish(const SlotTable::Visit& visit, std::span<const Probe> claimed);
  void confirm_matches(const SlotTable::Visit& visit);
  void insert(const SlotTable::Visit& visit, std::uint32_t position);

  [[nodiscard]] const model::Word* waiting(std::uint32_t position) const {
    return &waiting_[position * table_.words_];
  }

  FlatTable& table_;
  SlotTable::Handle handle_;
  std::vector<model::Word> waiting_;
  std::array<model::Word, batch_size> tags_{};
  // The probes, by what is to be done next. Each has a spare place, so that it is added to without a branch.
  std::array<Probe, batch_size + 1> to_read_{};
  std::array<Probe, batch_size + 1> to_claim_{};
  std::array<Probe, batch_size + 1> to_confirm_{};
  std::uint32_t waiting_count_ = 0;
  std::uint32_t read_count_ = 0;
  std::uint32_t claim_count_ = 0;
  std::uint32_t confirm_count_ = 0;
};

}  // namespace trawl::checker
