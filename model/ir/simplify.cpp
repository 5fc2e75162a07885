#include "model/ir/simplify.h"

#include <algorithm>
#include <utility>

#include "model/ir/arithmetic.h"
#include "model/ir/flow.h"

namespace trawl::ir {
namespace {

/// Each round sees through one more level of decided branches. Stopping early only leaves code unfolded.
constexpr int most_rounds = 24;

class Propagation {
 public:
  Propagation(Function& function, bool follows_copies)
      : function_(function), follows_copies_(follows_copies), replacements_(function.register_count) {}

  /// One pass over the function. Returns whether it decided a branch.
  bool run_round() {
    const std::vector<BlockId> order = reachable_blocks(function_);
    count_writes(order);
    bool decided = false;
    for (const BlockId id : order) {
      BasicBlock& block = function_.blocks[id];
      for (Instruction& instruction : block.instructions) {
        rewrite(instruction);
      }
      Terminator& terminator = block.terminator;
      replace(terminator.value);
      if (terminator.exit == Exit::Branch && terminator.value.is_constant()) {
        terminator = {.exit = Exit::Jump,
                      .next = terminator.value.constant != 0 ? terminator.next : terminator.otherwise};
        decided = true;
      }
    }
    return decided;
  }

  [[nodiscard]] bool is_constant(Register reg) const {
    return replacements_[reg] && replacements_[reg]->is_constant();
  }

 private:
  void count_writes(const std::vector<BlockId>& order) {
    writes_.assign(function_.register_count, 0);
    std::fill_n(writes_.begin(), function_.parameter_count, 1);
    for (const BlockId id : order) {
      const BasicBlock& block = function_.blocks[id];
      for (const Instruction& instruction : block.instructions) {
        if (instruction.result != no_register) {
          ++writes_[instruction.result];
        }
      }
      if (block.terminator.exit == Exit::NextChoice) {
        ++writes_[block.terminator.value.reg];
      }
    }
  }

  void replace(Operand& operand) const {
    if (!operand.is_constant()) {
      operand = replacements_[operand.reg].value_or(operand);
    }
  }

  void replace(Address& address) const {
    if (address.index == no_register) {
      return;
    }
    Operand index = Operand::in(address.index);
    replace(index);
    address.index = index.reg;
    if (index.is_constant()) {
      // An index out of bounds sits behind a check that will turn out to fail.
      address.base += static_cast<std::uint32_t>(std::clamp<std::int64_t>(index.constant, 0, address.reach));
      address.reach = 0;
    }
  }

  void rewrite(Instruction& instruction) {
    replace(instruction.a);
    replace(instruction.b);
    replace(instruction.address);
    replace(instruction.source);
    for (Operand& operand : instruction.operands) {
      replace(operand);
    }
    if (is_binary(instruction.op) && instruction.a.is_constant() && instruction.b.is_constant()) {
      const std::int64_t value = apply(instruction.op, instruction.a.constant, instruction.b.constant);
      instruction = {.op = Op::Move, .result = instruction.result, .a = Operand::of(value)};
    }
    if (instruction.op == Op::Move && writes_[instruction.result] == 1 &&
        (instruction.a.is_constant() || (follows_copies_ && writes_[instruction.a.reg] == 1))) {
      replacements_[instruction.result] = instruction.a;
    }
  }

  Function& function_;
  bool follows_copies_;
  std::vector<std::optional<Operand>> replacements_;
  std::vector<int> writes_;
};

Propagation propagate(Function& function, bool follows_copies) {
  Propagation propagation(function, follows_copies);
  for (int round = 0; round < most_rounds && propagation.run_round(); ++round) {
  }
  return propagation;
}

bool only_computes(Op op) {
  return op <= Op::Load || op == Op::Same || op == Op::CountOnes;
}

void remove_unused_results(Function& function) {
  std::vector<int> reads(function.register_count);
  for (const BasicBlock& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for_each_read(instruction, [&](Register reg) { ++reads[reg]; });
    }
    if (!block.terminator.value.is_constant()) {
      ++reads[block.terminator.value.reg];
    }
  }
  // Backwards, so that what only dead code reads is found dead in the same sweep.
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    std::vector<Instruction> kept;
    for (auto instruction = block->instructions.rbegin(); instruction != block->instructions.rend();
         ++instruction) {
      if (only_computes(instruction->op) && reads[instruction->result] == 0) {
        for_each_read(*instruction, [&](Register reg) { --reads[reg]; });
      } else {
        kept.push_back(std::move(*instruction));
      }
    }
    block->instructions.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  }
}

void keep_reachable_blocks(Function& function) {
  std::vector<BlockId> new_ids(function.blocks.size());
  std::vector<BasicBlock> blocks;
  for (const BlockId id : reachable_blocks(function)) {
    new_ids[id] = static_cast<BlockId>(blocks.size());
    blocks.push_back(std::move(function.blocks[id]));
  }
  for (BasicBlock& block : blocks) {
    for_each_successor(block.terminator, [&](BlockId& next) { next = new_ids[next]; });
  }
  function.blocks = std::move(blocks);
}

void skip_empty_blocks(Function& function) {
  std::vector<BlockId> targets(function.blocks.size());
  for (auto id = static_cast<BlockId>(function.blocks.size()); id-- > 0;) {
    const BasicBlock& block = function.blocks[id];
    const bool only_jumps_on =
        block.instructions.empty() && block.terminator.exit == Exit::Jump && block.terminator.next > id;
    targets[id] = only_jumps_on ? targets[block.terminator.next] : id;
  }
  for (BasicBlock& block : function.blocks) {
    Terminator& terminator = block.terminator;
    for_each_successor(terminator, [&](BlockId& next) { next = targets[next]; });
    if (terminator.exit == Exit::Branch && terminator.next == terminator.otherwise) {
      terminator = {.exit = Exit::Jump, .next = terminator.next};
    }
  }
}

void merge_straight_blocks(Function& function) {
  std::vector<int> entries(function.blocks.size());
  entries[0] = 1;
  for (const BasicBlock& block : function.blocks) {
    for_each_successor(block.terminator, [&](BlockId next) { ++entries[next]; });
  }
  for (BasicBlock& block : function.blocks) {
    while (block.terminator.exit == Exit::Jump && entries[block.terminator.next] == 1) {
      BasicBlock next = std::exchange(function.blocks[block.terminator.next], {});
      std::ranges::move(next.instructions, std::back_inserter(block.instructions));
      block.terminator = next.terminator;
    }
  }
}

void renumber_registers(Function& function) {
  std::vector<Register> new_numbers(function.register_count, no_register);
  function.register_count = function.parameter_count;
  const auto renumber = [&](Register& reg) {
    if (reg == no_register || reg < function.parameter_count) {
      return;
    }
    if (new_numbers[reg] == no_register) {
      new_numbers[reg] = function.register_count++;
    }
    reg = new_numbers[reg];
  };
  for (BasicBlock& block : function.blocks) {
    for (Instruction& instruction : block.instructions) {
      for (Register* reg : {&instruction.result, &instruction.a.reg, &instruction.b.reg,
                            &instruction.address.index, &instruction.source.index}) {
        renumber(*reg);
      }
      for (Operand& operand : instruction.operands) {
        renumber(operand.reg);
      }
    }
    renumber(block.terminator.value.reg);
  }
}

}  // namespace

std::vector<bool> fold_constants(Function& function) {
  const Propagation propagation = propagate(function, false);
  std::vector<bool> is_constant(function.register_count);
  for (Register reg = 0; reg < function.register_count; ++reg) {
    is_constant[reg] = propagation.is_constant(reg);
  }
  return is_constant;
}

void simplify(Function& function) {
  propagate(function, true);
  keep_reachable_blocks(function);
  // Removing a branch can leave its condition unused, and the other way round.
  for (int round = 0; round < 2; ++round) {
    remove_unused_results(function);
    skip_empty_blocks(function);
    keep_reachable_blocks(function);
  }
  merge_straight_blocks(function);
  keep_reachable_blocks(function);
  renumber_registers(function);
}

}  // namespace trawl::ir
