#include "checker/partial_order/outline.h"

#include <algorithm>
#include <ranges>

#include "checker/partial_order/bit_set.h"
#include "model/ir/flow.h"

namespace trawl::checker::partial_order {
namespace {

const ir::Instruction* comparison_behind_branch(const ir::BasicBlock& block) {
  if (block.terminator.exit != ir::Exit::Branch || block.terminator.value.is_constant()) {
    return nullptr;
  }
  const ir::Instruction* found = nullptr;
  for (const ir::Instruction& instruction : block.instructions) {
    if (instruction.result == ir::no_register) {
      continue;
    }
    if (instruction.result == block.terminator.value.reg) {
      found = is_comparison(instruction.op) ? &instruction : nullptr;
    }
    if (found != nullptr && (instruction.result == found->a.reg || instruction.result == found->b.reg)) {
      found = nullptr;
    }
  }
  return found;
}

void note_uses(const ir::Instruction& instruction, std::vector<Outline::Register>& registers) {
  const ir::Operand& a = instruction.a;
  const ir::Operand& b = instruction.b;
  if (is_comparison(instruction.op) && a.is_constant() != b.is_constant()) {
    Outline::Register& compared = registers[a.is_constant() ? b.reg : a.reg];
    compared.ceiling = std::max(compared.ceiling, a.is_constant() ? a.constant : b.constant);
    compared.comparisons.push_back(&instruction);
    return;
  }
  ir::for_each_read(instruction, [&](ir::Register reg) { registers[reg].has_other_uses = true; });
  if (instruction.op == ir::Op::Choose && instruction.result != ir::no_register) {
    const Values offered = a.is_constant() && b.is_constant() ? Values{a.constant, b.constant} : Values{};
    Values& choices = registers[instruction.result].choices;
    choices = choices.is_empty() ? offered : either(choices, offered);
  }
}

std::vector<BitSet> find_live(const ir::Function& function, const std::vector<ir::BlockId>& order) {
  std::vector<BitSet> live(function.blocks.size(), BitSet(function.register_count));
  BitSet found(function.register_count);
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BlockId id : std::views::reverse(order)) {
      const ir::BasicBlock& block = function.blocks[id];
      found.clear();
      ir::for_each_successor(block.terminator, [&](ir::BlockId next) { found.add_all(live[next]); });
      if (!block.terminator.value.is_constant()) {
        found.add(block.terminator.value.reg);
      }
      for (const ir::Instruction& instruction : std::views::reverse(block.instructions)) {
        if (instruction.result != ir::no_register) {
          found.remove(instruction.result);
        }
        ir::for_each_read(instruction, [&](ir::Register reg) { found.add(reg); });
      }
      changed = changed || found != live[id];
      live[id] = found;
    }
  }
  return live;
}

}  // namespace

Outline::Outline(const ir::Function& function)
    : order(ir::reachable_blocks(function, false)),
      blocks(function.blocks.size()),
      registers(function.register_count) {
  const std::vector<BitSet> live = find_live(function, order);
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    const ir::BasicBlock& code = function.blocks[order[rank]];
    Block& block = blocks[order[rank]];
    block.rank = rank;
    block.comparison = comparison_behind_branch(code);
    live[order[rank]].for_each(
        [&](std::size_t reg) { block.live.push_back(static_cast<ir::Register>(reg)); });
    for (const ir::Instruction& instruction : code.instructions) {
      note_uses(instruction, registers);
    }
    if (!code.terminator.value.is_constant()) {
      registers[code.terminator.value.reg].has_other_uses = true;
    }
  }
}

}  // namespace trawl::checker::partial_order
