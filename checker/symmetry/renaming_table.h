// The fast way for a state of one word with few renamings: compute them all, and keep the least.
//
// The state is cut into chunks of a few bits. A renamed state is the union of its renamed chunks, and those
// are looked up, for all renamings side by side, without a branch that depends on the state.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "checker/symmetry/identity_layout.h"

namespace trawl::checker {

class RenamingTable {
 public:
  /// Over the renamings that leave `pinned` alone. Nothing if the state is too wide or they are too many.
  static std::optional<RenamingTable> build(const IdentityLayout& layout, std::span<const Slot> pinned);

  /// Replaces `state` by its least renaming, and returns the first renaming that gives it.
  std::span<const Slot> minimise(ir::Word& state) const;

 private:
  static constexpr std::size_t lanes = 4;
  /// What `lanes` renamings make of one value of one chunk.
  using Block = std::array<ir::Word, lanes>;

  struct Chunk {
    std::size_t shift = 0;
    ir::Word mask = 0;
    /// Each value of the chunk has a row of `blocks_per_row_` blocks, from this one on.
    std::size_t first_block = 0;
  };

  RenamingTable(const IdentityLayout& layout, std::vector<std::vector<Slot>> renamings);
  void add_chunk(const IdentityLayout& layout, std::size_t begin, std::size_t end);

  /// Padded with repeats to fill the last block.
  std::vector<std::vector<Slot>> renamings_;
  std::size_t blocks_per_row_;
  ir::Word fixed_bits_ = ~ir::Word{0};
  std::vector<Chunk> chunks_;
  std::vector<Block> blocks_;
};

}  // namespace trawl::checker
