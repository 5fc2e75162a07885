#include <algorithm>
#include <utility>

#include "model/lower/code_lowering.h"

namespace trawl::lower {
namespace {

/// In nodes of the typed tree. Inlining these lets constants fold and saves the interpreter a call.
constexpr std::size_t largest_inlined = 40;

}  // namespace

Datum CodeLowering::call(const typed::Expr& expr) {
  const typed::Function& function = *expr.function;
  std::vector<Datum> arguments(function.parameters.size());
  for (std::size_t operand = 0; operand < expr.operands.size(); ++operand) {
    const bool is_early =
        std::any_of(expr.operands.begin() + static_cast<std::ptrdiff_t>(operand) + 1, expr.operands.end(),
                    [](const typed::ExprPtr& later) { return later->is_impure; });
    const Datum argument = is_early ? early_value(*expr.operands[operand]) : value(*expr.operands[operand]);
    arguments[expr.positions[operand]] = expr.is_impure ? stable(argument) : argument;
  }
  const Span outer_blame = mode_.blame;
  if (!function.span.in_library()) {
    mode_.blame = {};
  } else if (!expr.span.in_library()) {
    mode_.blame = expr.span;
  }
  Datum result = function.result == nullptr ? Datum() : new_result(function.result);
  const bool changes_arguments = std::ranges::any_of(function.parameters, &typed::Local::is_mutable);
  if (function.effects.needs_caller || changes_arguments || function.size <= largest_inlined) {
    inline_call(function, arguments, result);
  } else {
    call_out(function, arguments, result);
  }
  mode_.blame = outer_blame;
  return result;
}

void CodeLowering::inline_call(const typed::Function& function, std::vector<Datum> arguments,
                               const Datum& result) {
  // Swapped in and back out, because a component's index is the same local in the caller and the callee.
  const auto swap_parameters = [&] {
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      std::swap(locals_[function.parameters[position]], arguments[position]);
    }
  };
  for (const Datum& argument : arguments) {
    touch(argument.scalar);
  }
  swap_parameters();
  const std::optional<std::size_t> covered = std::exchange(covered_property_, std::nullopt);
  run_body(function, result);
  covered_property_ = covered;
  swap_parameters();
}

void CodeLowering::call_out(const typed::Function& function, const std::vector<Datum>& arguments,
                            const Datum& result) {
  const Callee& callee = callee_for(function);
  ir::Instruction call{.op = ir::Op::Call, .result = result.scalar.reg, .id = callee.id};
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (arguments[position].is_scalar()) {
      call.operands.push_back(arguments[position].scalar);
    } else {
      builder_.write(callee.parameters[position], arguments[position]);
    }
  }
  builder_.emit(std::move(call));
  if (!result.is_scalar()) {
    builder_.write(result.place, {.place = callee.result});
  } else if (!result.scalar.is_constant()) {
    builder_.facts(result.scalar).range = callee.result_range;
  }
  work_ = saturating_product(work_ + callee.work, 1);
  failure_count_ += callee.can_fail ? 1 : 0;
}

void CodeLowering::run_body(const typed::Function& function, const Datum& result) {
  returns_.push_back({builder_.new_block(), result});
  block(function.body);
  if (function.result != nullptr) {
    // No path falls off the end of a function with a result. A jump to the exit would make the result look
    // live before it is written.
    builder_.terminate({.exit = ir::Exit::Drop,
                        .site = context_.add_site({ir::SiteKind::Drop, function.span, "unreachable"})});
  }
  builder_.continue_in(returns_.back().exit);
  returns_.pop_back();
}

const Callee& CodeLowering::callee_for(const typed::Function& function) {
  const auto key =
      std::tuple(&function, mode_.reads_old, mode_.checks_assigned, mode_.blame.source, mode_.blame.begin);
  if (const auto known = context_.callees.find(key); known != context_.callees.end()) {
    return known->second;
  }
  CodeLowering code(context_, function.name, mode_);
  Callee callee;
  for (const typed::Local* parameter : function.parameters) {
    const Type* type = parameter->type;
    code.locals_[parameter] = type->is_scalar ? Datum{.scalar = code.builder_.add_parameter(type)}
                                              : Datum{.place = context_.new_scratch(type)};
    callee.parameters.push_back(code.locals_[parameter].place);
  }
  if (function.size > context_.unpolled_work) {
    code.builder_.emit({.op = ir::Op::Poll});
  }
  const Datum result = function.result == nullptr ? Datum() : code.new_result(function.result);
  code.run_body(function, result);
  code.builder_.terminate({.exit = ir::Exit::Return, .value = result.scalar});
  callee.result = result.place;
  callee.result_range = code.builder_.range_of(result.scalar);
  callee.work = code.work_;
  callee.can_fail = code.failure_count_ != 0;
  callee.id = context_.add_function(code.builder_);
  return context_.callees[key] = std::move(callee);
}

}  // namespace trawl::lower
