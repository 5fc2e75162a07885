#include "checker/native/plan.h"

#include <algorithm>
#include <numeric>

#include "model/ir/flow.h"

namespace trawl::checker {
namespace {

// What copies may add, in IR instructions.
constexpr std::size_t inlining_budget = 6000;
constexpr std::size_t guard_budget = 8000;
constexpr std::size_t body_budget = 3000;

/// Inlining something this small saves code.
constexpr std::size_t call_size = 6;
constexpr std::size_t largest_copied = 150;
/// LLVM's time grows faster than the size of a function.
constexpr std::size_t largest_inlined = 1000;
/// What goes around a body: its copy of the state, and writing the step.
constexpr std::size_t path_overhead = 8;

std::vector<ir::FunctionId> callees(const ir::Function& function, const std::vector<ir::BlockId>& blocks) {
  std::vector<ir::FunctionId> called;
  for (const ir::BlockId block : blocks) {
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      if (instruction.op == ir::Op::Call) {
        called.push_back(instruction.id);
      }
    }
  }
  return called;
}

bool spend(std::size_t& budget, std::size_t cost) {
  if (cost > budget) {
    return false;
  }
  budget -= cost;
  return true;
}

/// Finds the blocks and the plain sizes. Returns from how many places each function is called.
std::vector<std::size_t> survey(const ir::Program& program, Plan& plan) {
  std::vector<std::size_t> calls(program.functions.size());
  for (const ir::Action& action : program.actions) {
    ++calls[action.guard];
    ++calls[action.body];
  }
  for (const ir::FunctionId condition : plan.conditions) {
    ++calls[condition];
  }
  for (std::size_t id = calls.size(); id-- > 0;) {
    if (calls[id] == 0) {
      continue;
    }
    Plan::Function& function = plan.functions[id];
    function.blocks = ir::reachable_blocks(program.functions[id], false);
    std::ranges::sort(function.blocks);
    for (const ir::BlockId block : function.blocks) {
      function.size += program.functions[id].blocks[block].instructions.size() + 1;
    }
    plan.plain_size += function.size;
    for (const ir::FunctionId callee : callees(program.functions[id], function.blocks)) {
      ++calls[callee];
    }
  }
  return calls;
}

void choose_inlining(const ir::Program& program, const std::vector<std::size_t>& calls, Plan& plan) {
  std::size_t budget = inlining_budget;
  for (std::size_t id = 0; id < calls.size(); ++id) {
    Plan::Function& function = plan.functions[id];
    for (const ir::FunctionId callee : callees(program.functions[id], function.blocks)) {
      function.size += plan.functions[callee].is_inlined ? plan.functions[callee].size : 0;
    }
    if (calls[id] <= 1 || function.size <= call_size) {
      function.is_inlined = function.size <= largest_inlined;
    } else {
      function.is_inlined = function.size <= largest_copied && spend(budget, (calls[id] - 1) * function.size);
    }
  }
}

std::size_t size_at_call(const Plan& plan, ir::FunctionId id) {
  return plan.functions[id].is_inlined ? plan.functions[id].size : call_size;
}

/// Guards come first, since every one runs in every state; and small ones, which gain most for their size.
void choose_copies(const ir::Program& program, Plan& plan) {
  std::vector<std::size_t> order(program.actions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](std::size_t index) { return size_at_call(plan, program.actions[index].guard); });
  std::size_t for_guards = guard_budget;
  std::size_t for_bodies = body_budget;
  for (const std::size_t index : order) {
    const ir::Action& action = program.actions[index];
    const std::size_t count = action.parameters.binding_count();
    const std::size_t guard_size = size_at_call(plan, action.guard) + call_size;
    const std::size_t body_size = size_at_call(plan, action.body) + path_overhead;
    Plan::Action& chosen = plan.actions[index];
    chosen.copies_guard = count == 1 || spend(for_guards, count * guard_size);
    chosen.copies_body =
        chosen.copies_guard && body_size <= largest_copied && spend(for_bodies, count * body_size);
    chosen.size = guard_size + (chosen.copies_body ? body_size : 0);
  }
}

}  // namespace

Plan::Plan(const ir::Program& program, Effort effort, bool singly)
    : steps_singly(singly),
      functions(program.functions.size()),
      actions(program.actions.size(), {.size = call_size}) {
  for (const ir::Property& property : program.properties) {
    conditions.push_back(property.condition);
    conditions.push_back(property.trigger.value_or(property.condition));
  }
  std::ranges::sort(conditions);
  conditions.erase(std::ranges::unique(conditions).begin(), conditions.end());

  const std::vector<std::size_t> calls = survey(program, *this);
  if (effort == Effort::Thorough) {
    choose_inlining(program, calls, *this);
    choose_copies(program, *this);
  }
}

}  // namespace trawl::checker
