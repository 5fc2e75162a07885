// Where the identities of the reduced types lie in a packed state.
//
// The part of the state that a renaming can touch is cut into cells. A cell is a run of bits that moves as
// one, because it lies under reduced keys, or whose value names an identity, or both. A renaming takes a zero
// cell to a zero cell, so all work is done on the others.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/ir/program.h"

namespace trawl::checker {

/// An identity's number in the row of all reduced identities.
using Slot = std::uint32_t;

inline constexpr ir::Word odd_multiplier = 0x9e3779b97f4a7c15;

/// Signatures are sums of these, so it must be far from linear. A collision can only cost states.
inline ir::Word signature_hash(ir::Word value) {
  value *= odd_multiplier;
  value ^= value >> 32U;
  value *= odd_multiplier;
  return value ^ (value >> 32U);
}

/// The values of a scalar type that name reduced identities.
struct IdentityCodes {
  std::uint32_t first_code = 0;
  /// 0 if the type names none.
  std::uint32_t count = 0;
  Slot first_slot = 0;

  [[nodiscard]] bool contains(ir::Word code) const { return code - first_code < count; }
  [[nodiscard]] Slot slot_of(ir::Word code) const {
    return first_slot + static_cast<Slot>(code - first_code);
  }
  [[nodiscard]] ir::Word rename(ir::Word code, const Slot* images) const {
    return contains(code) ? images[slot_of(code)] - first_slot + first_code : code;
  }
};

/// An index of an array, or a member of a set, on the way to a cell.
struct CellKey {
  Slot slot = 0;
  /// The bits from one identity's element to the next one's.
  std::uint32_t stride = 0;

  friend bool operator==(const CellKey&, const CellKey&) = default;
};

struct Cell {
  std::uint32_t offset = 0;
  /// At most 64.
  std::uint32_t width = 0;
  /// A hash of its place, which is the same for all cells that differ only in their keys.
  ir::Word salt = 0;
  IdentityCodes codes;
  std::span<const CellKey> keys;

  /// Where renaming puts it.
  [[nodiscard]] std::size_t destination(const Slot* images) const {
    std::uint32_t position = offset;
    for (const CellKey& key : keys) {
      position += (images[key.slot] - key.slot) * key.stride;  // wraps when it moves down
    }
    return position;
  }
};

class IdentityLayout {
 public:
  IdentityLayout(const ir::Program& program, std::vector<const ir::Type*> reduced_types);
  IdentityLayout(const IdentityLayout&) = delete;
  IdentityLayout& operator=(const IdentityLayout&) = delete;

  [[nodiscard]] const std::vector<const ir::Type*>& reduced_types() const { return reduced_types_; }
  [[nodiscard]] std::size_t slot_count() const { return slot_count_; }
  [[nodiscard]] std::size_t state_words() const { return fixed_bits_.size(); }
  /// In order of their offsets.
  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  [[nodiscard]] IdentityCodes codes_of(const ir::Type* type) const;
  /// The identities of a reduced type that a renaming may move, ascending.
  [[nodiscard]] std::vector<Slot> unpinned_slots(const ir::Type* type, std::span<const Slot> pinned) const;
  /// The cell that holds the bit at `offset`, or null if no renaming touches that bit.
  [[nodiscard]] const Cell* cell_at(std::size_t offset) const;

  /// Calls `visit(cell, value)` for each cell that is not zero in `state`, in order.
  template <typename Visit>
  void for_each_nonzero(const ir::Word* state, Visit visit) const;

  /// Copies the bits that no renaming touches and clears the cells. `result` may be `state`.
  void copy_fixed_bits(const ir::Word* state, ir::Word* result) const;
  /// Puts a cell's renamed value in its new place, which must be clear.
  static void place(const Cell& cell, ir::Word value, const Slot* images, ir::Word* result);
  /// `result` must not overlap `state`.
  void apply(const Slot* images, const ir::Word* state, ir::Word* result) const;

 private:
  /// Up to 64 bits of whole cells, which are tested for zero all at once.
  struct Window {
    std::uint32_t offset = 0;
    std::uint32_t width = 0;
    /// The highest bit of each cell, and its other bits.
    ir::Word top_bits = 0;
    ir::Word lower_bits = 0;
  };

  void add_value(const ir::Type* type, std::size_t offset, std::vector<CellKey>& keys);
  void add_keyed(const ir::Type* type, std::size_t offset, std::vector<CellKey>& keys);
  void add_plain(std::size_t offset, std::size_t width, const std::vector<CellKey>& keys);
  void add_cell(std::size_t offset, std::size_t width, IdentityCodes codes, const std::vector<CellKey>& keys);
  void index_cells();

  std::vector<const ir::Type*> reduced_types_;
  std::size_t slot_count_ = 0;
  std::vector<Cell> cells_;
  /// The keys of all cells, one after the other.
  std::vector<CellKey> keys_;
  std::vector<std::size_t> key_starts_;
  std::vector<Window> windows_;
  /// For each bit of each window that is the top of a cell, that cell.
  std::vector<const Cell*> cell_by_top_bit_;
  ir::Bits fixed_bits_;
};

template <typename Visit>
void IdentityLayout::for_each_nonzero(const ir::Word* state, Visit visit) const {
  const Cell* const* cell_by_top_bit = cell_by_top_bit_.data();
  for (const Window& window : windows_) {
    const ir::Word bits = model::read_bits(state, window.offset, window.width);
    // Adding ones to a cell's lower bits carries into its top bit unless they are all zero.
    const ir::Word carried = (bits & window.lower_bits) + window.lower_bits;
    for (ir::Word nonzero = (carried | bits) & window.top_bits; nonzero != 0; nonzero &= nonzero - 1) {
      const auto top = static_cast<std::size_t>(std::countr_zero(nonzero));
      const Cell& cell = *cell_by_top_bit[top];
      visit(cell, (bits << (model::word_bits - 1 - top)) >> (model::word_bits - cell.width));
    }
    cell_by_top_bit += model::word_bits;
  }
}

inline void IdentityLayout::place(const Cell& cell, ir::Word value, const Slot* images, ir::Word* result) {
  const std::size_t destination = cell.destination(images);
  const std::size_t index = destination / model::word_bits;
  const std::size_t shift = destination % model::word_bits;
  const ir::Word renamed = cell.codes.rename(value, images);
  result[index] |= renamed << shift;
  if (shift != 0 && shift + cell.width > model::word_bits) {
    result[index + 1] |= renamed >> (model::word_bits - shift);
  }
}

}  // namespace trawl::checker
