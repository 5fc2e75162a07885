#include <optional>

#include "model/ir/flow.h"
#include "model/ir/simplify.h"

namespace trawl::ir {
namespace {

void add_effects(Effects& effects, const Effects& more) {
  for (bool Effects::* flag : {&Effects::writes_state, &Effects::chooses, &Effects::injects, &Effects::drops,
                               &Effects::cuts, &Effects::fails, &Effects::polls, &Effects::uses_host}) {
    effects.*flag = effects.*flag || more.*flag;
  }
}

Effects effects_of(const Instruction& instruction) {
  const Op op = instruction.op;
  return {.writes_state = writes_memory(op) && instruction.address.space == Space::State,
          .chooses = op == Op::Choose,
          .injects = op == Op::Inject || op == Op::Mark,
          .drops = op == Op::StartTimer,
          .fails = op == Op::StartTimer,
          .polls = op == Op::Poll,
          .uses_host = op == Op::Decide || op == Op::StartTimer};
}

class Linker {
 public:
  explicit Linker(std::vector<Function> functions)
      : unlinked_(std::move(functions)), new_ids_(unlinked_.size()) {}

  FunctionId link(FunctionId id) {
    if (const std::optional<FunctionId> known = new_ids_[id]) {
      return *known;
    }
    Function& function = unlinked_[id];
    for (BasicBlock& block : function.blocks) {
      for (Instruction& instruction : block.instructions) {
        if (instruction.op == Op::Call) {
          instruction.id = link(instruction.id);
        }
      }
    }
    find_effects(function);
    const auto new_id = static_cast<FunctionId>(linked_.size());
    new_ids_[id] = new_id;
    linked_.push_back(std::move(function));
    return new_id;
  }

  std::vector<Function> take_linked() { return std::move(linked_); }

 private:
  void find_effects(Function& function) const {
    for (const BlockId id : reachable_blocks(function, false)) {
      const BasicBlock& block = function.blocks[id];
      for (const Instruction& instruction : block.instructions) {
        add_effects(function.effects,
                    instruction.op == Op::Call ? linked_[instruction.id].effects : effects_of(instruction));
      }
      const Exit exit = block.terminator.exit;
      add_effects(function.effects,
                  {.drops = exit == Exit::Drop, .cuts = exit == Exit::Cut, .fails = exit == Exit::Fail});
    }
  }

  std::vector<Function> unlinked_;
  std::vector<std::optional<FunctionId>> new_ids_;
  std::vector<Function> linked_;
};

}  // namespace

void link_functions(std::vector<Function>& functions, const std::vector<FunctionId*>& roots) {
  Linker linker(std::move(functions));
  for (FunctionId* root : roots) {
    *root = linker.link(*root);
  }
  functions = linker.take_linked();
}

}  // namespace trawl::ir
