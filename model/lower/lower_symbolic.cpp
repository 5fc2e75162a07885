// Symbolic numbers and timers. A symbolic number is a linear form whose coefficients are ordinary values, so
// a model whose symbolic values are all fixed lowers to plain arithmetic.
#include <algorithm>
#include <utility>

#include "model/lower/code_lowering.h"

namespace trawl::lower {

using ir::Op;
using ir::SiteKind;
using typed::Expr;
using typed::ExprKind;
using typed::Operator;

namespace {

bool is_plain(const std::vector<Operand>& form) {
  return std::all_of(form.begin() + 1, form.end(), [](Operand coefficient) {
    return coefficient.is_constant() && coefficient.constant == 0;
  });
}

}  // namespace

CodeLowering::Linear CodeLowering::as_linear(Operand number) const {
  Linear form(context_.program.unknowns.size() + 1);
  form.front() = number;
  return form;
}

CodeLowering::Linear CodeLowering::linear(const Expr& expr) {
  if (!expr.is_symbolic) {
    return as_linear(scalar(expr));
  }
  switch (expr.kind) {
    case ExprKind::Symbolic: {
      Linear form = as_linear(Operand::of(expr.symbolic->is_fixed ? expr.symbolic->lo : 0));
      if (!expr.symbolic->is_fixed) {
        form[context_.unknown_numbers.at(expr.symbolic) + 1] = Operand::of(1);
      }
      return form;
    }
    case ExprKind::Choice:
      return select(
          scalar(*expr.operands[0]), [&] { return linear(*expr.operands[1]); },
          [&] { return linear(*expr.operands[2]); });
    case ExprKind::Quantifier:
      return quantified_sum(expr);
    case ExprKind::Old: {
      const bool was_old = std::exchange(mode_.reads_old, true);
      Linear form = linear(*expr.operands[0]);
      mode_.reads_old = was_old;
      return form;
    }
    default:
      return symbolic_binary(expr);
  }
}

CodeLowering::Linear CodeLowering::symbolic_binary(const Expr& expr) {
  const Linear left = linear(*expr.operands[0]);
  const Linear right = linear(*expr.operands[1]);
  if (is_plain(left) && is_plain(right)) {
    return as_linear(arithmetic(expr.op, left.front(), right.front(), expr.span));
  }
  if (expr.op == Operator::Min || expr.op == Operator::Max) {
    const bool wants_least = expr.op == Operator::Min;
    return select(
        precedes(left, right, false, expr.span), [&] { return wants_least ? left : right; },
        [&] { return wants_least ? right : left; });
  }
  Linear result;
  for (std::size_t term = 0; term < left.size(); ++term) {
    // Of a product, only one factor is symbolic.
    const bool scales = expr.op == Operator::Multiply;
    const Operand a = left[scales && !expr.operands[0]->is_symbolic ? 0 : term];
    const Operand b = right[scales && !expr.operands[1]->is_symbolic ? 0 : term];
    result.push_back(arithmetic(expr.op, a, b, expr.span));
  }
  require_no_overflow(result, expr.span);
  return result;
}

CodeLowering::Linear CodeLowering::select(Operand condition, const std::function<Linear()>& if_true,
                                          const std::function<Linear()>& if_false) {
  const BlockId true_block = builder_.new_block();
  const BlockId false_block = builder_.new_block();
  const BlockId after = builder_.new_block();
  builder_.branch(condition, true_block, false_block);
  Linear result = as_linear({});
  std::vector<std::optional<ValueRange>> ranges(result.size());
  std::ranges::generate(result, [&] { return new_result(context_.types.integer()).scalar; });
  for (const BlockId arm : {true_block, false_block}) {
    builder_.enter(arm);
    const Linear form = arm == true_block ? if_true() : if_false();
    for (std::size_t term = 0; term < form.size(); ++term) {
      set_result({.scalar = result[term]}, {.scalar = form[term]}, ranges[term]);
    }
    builder_.jump(after);
  }
  builder_.enter(after);
  return result;
}

Operand CodeLowering::precedes(const Linear& left, const Linear& right, bool strictly, Span span) {
  if (is_plain(left) && is_plain(right)) {
    return builder_.binary(strictly ? Op::Less : Op::LessEqual, left.front(), right.front());
  }
  Linear difference;
  for (std::size_t term = 0; term < left.size(); ++term) {
    difference.push_back(arithmetic(Operator::Subtract, right[term], left[term], span));
  }
  difference.front() =
      arithmetic(Operator::Subtract, difference.front(), Operand::of(strictly ? 1 : 0), span);
  return builder_.compute({.op = Op::Decide, .operands = difference}, {0, 1});
}

Operand CodeLowering::coincide(const Linear& left, const Linear& right, Span span) {
  if (is_plain(left) && is_plain(right)) {
    return builder_.binary(Op::Equal, left.front(), right.front());
  }
  // Equality is asked as two inequalities, since "not equal" would leave a region that is not convex.
  const Operand result = builder_.new_variable({0, 1}, Operand::of(0));
  builder_.when(precedes(left, right, false, span),
                [&] { builder_.move(result, precedes(right, left, false, span)); });
  return result;
}

void CodeLowering::require_no_overflow(const Linear& form, Span span) {
  ValueRange total;
  for (std::size_t term = 0; term < form.size(); ++term) {
    ValueRange range = builder_.range_of(form[term]);
    // Nothing is known of an `int` local; its own arithmetic is checked as the model runs.
    if (can_overflow(Op::Subtract, range, range)) {
      continue;
    }
    const ir::Unknown unknown =
        term == 0 ? ir::Unknown{.lo = 1, .hi = 1} : context_.program.unknowns[term - 1];
    const ValueRange values = {unknown.lo, unknown.hi};
    const bool product_overflows = can_overflow(Op::Multiply, range, values);
    range = range_after(Op::Multiply, range, values);
    if (product_overflows || can_overflow(Op::Add, total, range)) {
      throw InputError(
          {blamed(span), "this could overflow 64 bits for some symbolic values", "narrow their ranges"});
    }
    total = range_after(Op::Add, total, range);
  }
}

void CodeLowering::start_timer(Lvalue timer, const std::vector<Linear>& durations, Span span) {
  context_.longest_duration =
      std::max(context_.longest_duration, builder_.range_of(durations.back().front()).hi);
  if (!context_.options.ticks) {
    ir::Instruction start{.op = Op::StartTimer,
                          .address = timer.address,
                          .width = static_cast<std::uint32_t>(timer.type->bits),
                          .id = context_.add_timer_sites(blamed(span))};
    for (const Linear& form : durations) {
      start.operands.insert(start.operands.end(), form.begin(), form.end());
    }
    builder_.emit(std::move(start));
    return;
  }
  Operand duration = durations.front().front();
  if (durations.size() == 2) {
    duration =
        choose_where(duration, durations.back().front(), nullptr, span, "a duration in " + span.excerpt());
  }
  end_path_unless(builder_.binary(Op::LessEqual, Operand::of(0), duration), SiteKind::Error, span,
                  "the duration is negative");
  builder_.store(timer, builder_.add(builder_.binary(Op::Min, duration, Operand::of(timer.type->hi - 1)), 1));
}

void CodeLowering::sleep(const typed::Stmt& statement) {
  if (!sleep_timer_) {
    const Lvalue timers = context_.add_variable(
        frame_variable(context_.types, *action_, context_.types.timer()), action_->component);
    // The timer's address is worked out anew at the start of every step, so that no parameter is saved for
    // it.
    const BlockId here = builder_.current_block();
    builder_.enter(0);
    sleep_timer_ = at_binding(builder_, timers, parameters_);
    builder_.enter(here);
  }
  const Lvalue timer = *sleep_timer_;
  std::vector<Linear> durations;
  for (const typed::ExprPtr& end : statement.operands) {
    durations.push_back(linear(*end));
  }
  start_timer(timer, durations, statement.span);
  const auto note = static_cast<std::uint32_t>(context_.program.notes.size());
  context_.program.notes.push_back(
      {.texts = {"sleeps for ", ""},
       .holes = {context_.types.integer()},
       .span = blamed(statement.span),
       .markup = std::make_shared<const ir::NoteMarkup>(ir::NoteMarkup{.tag = "routine"})});
  builder_.emit({.op = Op::Show, .a = builder_.add(builder_.load(timer), -1), .id = note});
  builder_.emit({.op = Op::Note, .id = note});
  add_boundary(statement.span, nullptr);
  end_path_unless(builder_.binary(Op::Equal, builder_.load(timer), Operand::of(model::timer_expired)),
                  SiteKind::Drop, statement.span, "it is asleep");
  builder_.clear(timer);
}

}  // namespace trawl::lower
