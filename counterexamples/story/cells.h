// The cells of a state: its variables, with arrays taken apart. An API object is one cell.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "counterexamples/narrate/records.h"

namespace trawl::counterexamples {

struct StateCell {
  const ir::Variable* variable = nullptr;
  /// The first is the component's index, if it has one.
  std::vector<std::pair<const ir::Type*, std::int64_t>> keys;
  const ir::Type* type = nullptr;
  std::size_t offset = 0;

  [[nodiscard]] ValueView in(const ir::Bits& state) const { return {type, state.data(), offset}; }
  [[nodiscard]] bool has_same_bits(const ir::Bits& left, const ir::Bits& right) const {
    return model::same_bits(left.data(), offset, right.data(), offset, type->bits);
  }
  /// Its cell for a key, if it is an array.
  [[nodiscard]] StateCell at(std::int64_t key) const;
};

StateCell whole_of(const ir::Variable& variable);
/// The cells of `within` that have a bit in `mask`.
std::vector<StateCell> cells_in(const StateCell& within, const ir::Bits& mask);
/// The cell of which a cache's is a copy; any other is its own.
StateCell original_of(const ir::Program& program, const StateCell& cell);
/// Whether the user declared it, and did not hide it.
bool is_users(const ir::Variable& variable);

/// A few states that differ from `state` only in the value at `offset`. There are none for a type of which no
/// other value can safely be made up.
std::vector<ir::Bits> variations(const ir::Bits& state, const ir::Type& type, std::size_t offset);

}  // namespace trawl::counterexamples
