// Walks back from each read of a local to its writes. Most locals die in the block that makes them, so this
// costs far less than sets of all locals for all blocks would.
#include "model/lower/liveness.h"

#include <algorithm>
#include <optional>

#include "model/ir/flow.h"

namespace trawl::lower {
namespace {

/// Locals are numbered with the registers first, then the slots.
class Liveness {
 public:
  Liveness(const ir::Function& function, const std::vector<Lvalue>& slots)
      : function_(function),
        slots_(slots),
        uses_(function.register_count + slots.size()),
        predecessors_(function.blocks.size()),
        reached_by_(function.blocks.size(), uses_.size()),
        written_by_(function.blocks.size(), uses_.size()) {
    for (const BlockId id : ir::reachable_blocks(function)) {
      const ir::BasicBlock& block = function.blocks[id];
      for (const ir::Instruction& instruction : block.instructions) {
        scan(id, instruction);
      }
      if (!block.terminator.value.is_constant() && block.terminator.exit != ir::Exit::NextChoice) {
        note_read(id, block.terminator.value.reg);
      }
      ir::for_each_successor(block.terminator, [&](BlockId next) { predecessors_[next].push_back(id); });
    }
  }

  [[nodiscard]] std::size_t local_count() const { return uses_.size(); }

  /// The blocks at whose start the local is live.
  std::vector<BlockId> trace(std::size_t local) {
    for (const BlockId block : uses_[local].writing) {
      written_by_[block] = local;
    }
    std::vector<BlockId> live = uses_[local].reading_first;
    for (const BlockId block : live) {
      reached_by_[block] = local;
    }
    for (std::size_t done = 0; done < live.size(); ++done) {
      for (const BlockId before : predecessors_[live[done]]) {
        if (reached_by_[before] != local && written_by_[before] != local) {
          reached_by_[before] = local;
          live.push_back(before);
        }
      }
    }
    return live;
  }

 private:
  struct Uses {
    std::vector<BlockId> reading_first;
    std::vector<BlockId> writing;
  };

  static bool ends_with(const std::vector<BlockId>& blocks, BlockId block) {
    return !blocks.empty() && blocks.back() == block;
  }

  void note_read(BlockId block, std::size_t local) {
    Uses& uses = uses_[local];
    if (!ends_with(uses.writing, block) && !ends_with(uses.reading_first, block)) {
      uses.reading_first.push_back(block);
    }
  }

  [[nodiscard]] std::optional<std::size_t> slot_at(const ir::Address& address) const {
    const auto after = std::ranges::upper_bound(slots_, address.base, {},
                                                [](const Lvalue& slot) { return slot.address.base; });
    if (address.space != ir::Space::Scratch || after == slots_.begin()) {
      return std::nullopt;
    }
    const Lvalue& slot = *(after - 1);
    const bool is_inside = address.base < slot.address.base + slot.type->bits;
    return is_inside ? std::optional(static_cast<std::size_t>(&slot - slots_.data())) : std::nullopt;
  }

  void scan(BlockId block, const ir::Instruction& instruction) {
    ir::for_each_read(instruction, [&](ir::Register reg) { note_read(block, reg); });
    if (const auto source = slot_at(instruction.source)) {
      note_read(block, function_.register_count + *source);
    }
    if (const auto slot = slot_at(instruction.address)) {
      if (!ir::writes_memory(instruction.op)) {
        note_read(block, function_.register_count + *slot);
      } else if (instruction.width == slots_[*slot].type->bits) {
        uses_[function_.register_count + *slot].writing.push_back(block);
      }
    }
    if (instruction.result != ir::no_register) {
      uses_[instruction.result].writing.push_back(block);
    }
  }

  const ir::Function& function_;
  const std::vector<Lvalue>& slots_;
  std::vector<Uses> uses_;
  std::vector<std::vector<BlockId>> predecessors_;
  /// The last local that each block was found to keep live, or to write.
  std::vector<std::size_t> reached_by_;
  std::vector<std::size_t> written_by_;
};

}  // namespace

std::vector<LiveLocals> live_at(const ir::Function& function, const std::vector<Lvalue>& slots,
                                const std::vector<BlockId>& blocks) {
  std::vector<LiveLocals> result(blocks.size());
  std::vector<LiveLocals*> wanted(function.blocks.size());
  for (std::size_t position = 0; position < blocks.size(); ++position) {
    wanted[blocks[position]] = &result[position];
  }
  Liveness liveness(function, slots);
  for (std::size_t local = 0; local < liveness.local_count(); ++local) {
    for (const BlockId block : liveness.trace(local)) {
      if (wanted[block] != nullptr && local < function.register_count) {
        wanted[block]->registers.push_back(static_cast<ir::Register>(local));
      } else if (wanted[block] != nullptr) {
        wanted[block]->slots.push_back(slots[local - function.register_count]);
      }
    }
  }
  return result;
}

}  // namespace trawl::lower
