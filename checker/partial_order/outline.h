#pragma once

#include <cstdint>
#include <vector>

#include "checker/partial_order/values.h"
#include "model/ir/code.h"

namespace trawl::checker::partial_order {

/// The facts about a function that every analysis of it needs. Narration is left out.
struct Outline {
  struct Block {
    /// Its place in `order`.
    std::uint32_t rank = 0;
    /// The registers that it or a later block may read before writing.
    std::vector<ir::Register> live;
    /// The comparison that it branches on, if its operands still stand at the branch.
    const ir::Instruction* comparison = nullptr;
  };

  struct Register {
    /// The greatest constant that it is compared with: where a loop over it is likely to end.
    std::int64_t ceiling = 1;
    /// What a Choose, or a skip to the next choice, can put in it.
    Values choices{1, 0};
    /// Its comparisons with constants, and whether anything else reads it.
    std::vector<const ir::Instruction*> comparisons;
    bool has_other_uses = false;
  };

  /// `function` must outlive it.
  explicit Outline(const ir::Function& function);

  /// Each block before its successors, but for the back edges of loops.
  std::vector<ir::BlockId> order;
  std::vector<Block> blocks;
  std::vector<Register> registers;
};

}  // namespace trawl::checker::partial_order
