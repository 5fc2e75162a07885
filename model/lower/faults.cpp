#include "model/lower/faults.h"

#include "model/lower/context.h"

namespace trawl::lower {

Lvalue FaultLowering::lay_out(const typed::Variable& fault) {
  ir::Program& program = context_.program;
  Fault& lowered = faults_[&fault] = {static_cast<std::uint32_t>(program.faults.size())};
  program.faults.push_back(fault.layout.name);
  const std::int64_t budget = fault.layout.type->hi;
  if (budget != 0) {
    lowered.premise = program.premises.size();
    program.premises.push_back({.span = fault.layout.span, .fault = lowered.number});
  }
  // Counting each kind as well would tell apart states that differ only in which fault led to them.
  if (const std::optional<std::int64_t> total = context_.options.fault_total; total && budget >= *total) {
    ir::Variable uncounted = fault.layout;
    uncounted.type = context_.types.range(0, 0);
    return context_.add_variable(uncounted, nullptr);
  }
  return lowered.budget.emplace(context_.add_variable(fault.layout, nullptr, fault.initial));
}

void FaultLowering::lay_out_shared() {
  if (const std::optional<std::int64_t> total = context_.options.fault_total) {
    total_ = context_.add_variable({.name = "faults in all",
                                    .role = ir::VariableRole::Budget,
                                    .type = context_.types.range(0, *total),
                                    .is_shown = false},
                                   nullptr, {static_cast<model::Word>(*total)});
  }
  const auto count = static_cast<std::uint32_t>(context_.program.premises.size());
  if (count == 0) {
    return;
  }
  injected_ = context_.new_scratch(context_.types.set(context_.types.range(0, count - 1)));
  Builder builder("cover faults", context_.types);
  for (std::uint32_t premise = 0; premise < count; ++premise) {
    builder.when(builder.load(builder.at_key(*injected_, Operand::of(premise))),
                 [&] { builder.emit({.op = ir::Op::Cover, .id = premise}); });
  }
  builder.terminate({.exit = ir::Exit::Return});
  cover_ = context_.add_function(builder);
}

std::vector<Lvalue> FaultLowering::budgets_of(const typed::Variable& fault) const {
  std::vector<Lvalue> budgets;
  for (const std::optional<Lvalue>& budget : {faults_.at(&fault).budget, total_}) {
    if (budget) {
      budgets.push_back(*budget);
    }
  }
  return budgets;
}

void FaultLowering::begin_step(Builder& builder) const {
  if (injected_) {
    builder.clear(*injected_);
  }
}

void FaultLowering::inject(Builder& builder, const typed::Variable& fault) const {
  const Fault& lowered = faults_.at(&fault);
  builder.emit({.op = ir::Op::Inject, .id = lowered.number});
  if (lowered.premise) {
    builder.store(builder.at_key(*injected_, Operand::of(*lowered.premise)), Operand::of(1));
  }
}

void FaultLowering::end_step(Builder& builder) const {
  if (injected_) {
    builder.when(builder.count_ones(*injected_), [&] { builder.emit({.op = ir::Op::Call, .id = cover_}); });
  }
}

}  // namespace trawl::lower
