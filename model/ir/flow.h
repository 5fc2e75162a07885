// What instructions read and where blocks lead, for passes over the IR.
#pragma once

#include <vector>

#include "model/ir/code.h"

namespace trawl::ir {

/// Calls `visit` on a reference to each block that may follow.
template <typename SomeTerminator, typename Visit>
void for_each_successor(SomeTerminator& terminator, Visit visit) {
  if (terminator.exit <= Exit::Narrate) {
    visit(terminator.next);
  }
  if (terminator.exit != Exit::Jump && terminator.exit <= Exit::Narrate) {
    visit(terminator.otherwise);
  }
}

/// Calls `visit` on each register that the instruction reads.
template <typename Visit>
void for_each_read(const Instruction& instruction, Visit visit) {
  for (const Register reg :
       {instruction.a.reg, instruction.b.reg, instruction.address.index, instruction.source.index}) {
    if (reg != no_register) {
      visit(reg);
    }
  }
  for (const Operand& operand : instruction.operands) {
    if (!operand.is_constant()) {
      visit(operand.reg);
    }
  }
}

constexpr bool writes_memory(Op op) {
  return op == Op::Store || op == Op::Copy || op == Op::Clear || op == Op::StartTimer;
}

/// The blocks that can be reached from the first, each before its successors but for the back edges of loops.
std::vector<BlockId> reachable_blocks(const Function& function, bool through_narration = true);

}  // namespace trawl::ir
