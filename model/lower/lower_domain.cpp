// Whatever ranges over a domain: loops, choices, quantifiers and `in`.
#include <fmt/format.h>

#include <algorithm>

#include "model/base/limits.h"
#include "model/lower/code_lowering.h"

namespace trawl::lower {

using ir::Op;
using ir::SiteKind;
using typed::DomainKind;
using typed::Expr;

CodeLowering::Elements CodeLowering::elements(const typed::Domain& domain, bool may_change) {
  if (domain.kind == DomainKind::Members || domain.kind == DomainKind::Values) {
    const Datum original = value(*domain.operands[0]);
    const Lvalue container = (may_change ? copied(original) : original).place;
    const Type* key = container.type->key;
    Elements result{.lo = Operand::of(key == nullptr ? 0 : key->lo),
                    .hi = key == nullptr ? builder_.add(length(container), -1) : Operand::of(key->hi),
                    .may_change = may_change};
    (domain.kind == DomainKind::Members ? result.members : result.cells) = container;
    return result;
  }
  std::vector<Operand> operands;
  for (const typed::ExprPtr& operand : domain.operands) {
    const Operand number = scalar(*operand);
    const bool needs_copy = may_change && !number.is_constant() && builder_.facts(number).is_variable;
    operands.push_back(needs_copy ? builder_.copy_of(number, builder_.range_of(number)) : number);
    builder_.mark_type(operands.back(), operand->type);
  }
  if (domain.kind == DomainKind::Interval) {
    return {operands[0], operands[1]};
  }
  if (operands.empty()) {
    return {Operand::of(1), Operand::of(0)};
  }
  Elements result{operands[0], operands[0], std::nullopt, operands};
  for (const Operand element : operands) {
    result.lo = builder_.binary(Op::Min, result.lo, element);
    result.hi = builder_.binary(Op::Max, result.hi, element);
  }
  return result;
}

std::uint64_t CodeLowering::most_turns(const Elements& domain) const {
  const std::int64_t lo = builder_.range_of(domain.lo).lo;
  const std::int64_t hi = builder_.range_of(domain.hi).hi;
  if (domain.listed) {
    return domain.listed->size();
  }
  return lo > hi ? 0
                 : saturating_product(static_cast<std::uint64_t>(hi) - static_cast<std::uint64_t>(lo), 1) + 1;
}

void CodeLowering::bind_element(const typed::Local* local, const Elements& domain, Operand position,
                                BlockId skip) {
  const auto skip_unless = [&](Operand passes) {
    builder_.when(builder_.negate(passes), [&] { builder_.jump(skip); });
  };
  Datum element{.scalar = position};
  if (domain.members) {
    skip_unless(builder_.load(builder_.at_key(*domain.members, position)));
  } else if (domain.cells && domain.cells->type->kind == TypeKind::Queue) {
    element = builder_.read(builder_.queue_cell(*domain.cells, position));
  } else if (domain.cells) {
    const Lvalue cell = builder_.at_key(*domain.cells, position);
    const Datum optional = builder_.read(cell);
    skip_unless(is_present(optional, *cell.type));
    element = payload(optional, *cell.type);
  }
  if (element.is_scalar()) {
    // A register of its own, since only the local holds an identity; the position is a plain number.
    element.scalar = builder_.copy_of(element.scalar, builder_.range_of(element.scalar));
    builder_.mark_type(element.scalar, local->type);
  } else if (domain.may_change) {
    element = copied(element);
  }
  locals_[local] = element;
}

void CodeLowering::for_each(const typed::Local* local, const Elements& domain,
                            const std::function<void()>& body) {
  const std::int64_t least = builder_.range_of(domain.lo).lo;
  const ValueRange range = {least, std::max(least, builder_.range_of(domain.hi).hi)};
  const BlockId turn = builder_.new_block();
  const Loop loop{builder_.new_block(), builder_.new_block()};
  const Operand position = builder_.new_variable(range, domain.lo);
  builder_.branch(builder_.binary(Op::LessEqual, domain.lo, domain.hi), turn, loop.exit);

  builder_.enter(turn);
  bind_element(local, domain, position, loop.next_turn);
  const std::uint64_t work_before = work_;
  loops_.push_back(loop);
  body();
  loops_.pop_back();

  builder_.continue_in(loop.next_turn);
  end_turn(work_before, most_turns(domain));
  builder_.when(builder_.binary(Op::NotEqual, position, domain.hi), [&] {
    builder_.move(position, domain.listed ? successor_among(*domain.listed, position, domain.hi)
                                          : builder_.add(position, 1));
    builder_.jump(turn);
  });
  builder_.continue_in(loop.exit);
}

void CodeLowering::end_turn(std::uint64_t work_before, std::uint64_t turns) {
  const std::uint64_t loop_work = saturating_product(work_ - work_before + 1, turns);
  work_ = work_before + loop_work;
  if (loop_work > context_.unpolled_work) {
    builder_.emit({.op = Op::Poll});
  }
}

Operand CodeLowering::successor_among(const std::vector<Operand>& listed, Operand current, Operand largest) {
  const Operand next = builder_.new_variable(builder_.range_of(current), largest);
  for (const Operand element : listed) {
    builder_.when(builder_.binary(Op::Less, current, element),
                  [&] { builder_.move(next, builder_.binary(Op::Min, next, element)); });
  }
  return next;
}

Operand CodeLowering::choose_where(Operand lo, Operand hi,
                                   const std::function<void(Operand, BlockId)>& filter, Span span,
                                   const std::string& wanted) {
  end_path_unless(builder_.binary(Op::LessEqual, lo, hi), SiteKind::Drop, span, "it needs " + wanted);
  const std::int64_t least = builder_.range_of(lo).lo;
  const ValueRange range = {least, std::max(least, builder_.range_of(hi).hi)};
  const Operand chosen = builder_.compute({.op = Op::Choose, .a = lo, .b = hi}, range);
  if (!filter) {
    return chosen;
  }
  // Turning a value down moves on to the next one in place, rather than running the step again for it.
  const BlockId test = builder_.new_block();
  const BlockId skip = builder_.new_block();
  const BlockId exhausted = builder_.new_block();
  const std::uint64_t work_before = work_;
  builder_.continue_in(test);
  filter(chosen, skip);
  const BlockId accepted = builder_.current_block();
  builder_.enter(skip);
  end_turn(work_before, most_turns({lo, hi}));
  if (context_.program.unknowns.empty()) {
    builder_.terminate({.exit = ir::Exit::NextChoice, .value = chosen, .next = test, .otherwise = exhausted});
  } else {
    // The filter may have forked on a symbolic value, and then the latest choice is no longer this one.
    builder_.terminate({.exit = ir::Exit::Jump, .next = exhausted});
  }
  builder_.enter(exhausted);
  end_path(SiteKind::Drop, span, "it needs " + wanted);
  builder_.enter(accepted);
  return chosen;
}

Operand CodeLowering::choose_listed(const std::vector<Operand>& listed, Span span) {
  ValueRange range = builder_.range_of(listed.front());
  for (const Operand element : listed) {
    range = range.hull(builder_.range_of(element));
  }
  const Operand element = builder_.new_variable(range, listed.front());
  const auto skip_repeats = [&](Operand chosen, BlockId skip) {
    const auto position_is = [&](Op op, std::size_t position) {
      return builder_.binary(op, Operand::of(static_cast<std::int64_t>(position)), chosen);
    };
    for (std::size_t position = 0; position < listed.size(); ++position) {
      builder_.when(position_is(Op::Equal, position), [&] { builder_.move(element, listed[position]); });
    }
    for (std::size_t position = 0; position < listed.size(); ++position) {
      const Operand repeats = builder_.binary(Op::And, position_is(Op::Less, position),
                                              builder_.binary(Op::Equal, listed[position], element));
      builder_.when(repeats, [&] { builder_.jump(skip); });
    }
  };
  choose_where(Operand::of(0), Operand::of(static_cast<std::int64_t>(listed.size()) - 1), skip_repeats, span,
               "another value");
  return element;
}

void CodeLowering::choose(const typed::Stmt& statement) {
  const typed::Local* local = statement.binder.local;
  Elements domain = elements(statement.binder.domain, false);
  domain.may_change = true;
  // Any other choice is counted as the model runs.
  if (domain.lo.is_constant() && domain.hi.is_constant() && most_turns(domain) > model::limits::outcomes) {
    throw InputError(
        {blamed(statement.span),
         fmt::format("this chooses among more than the limit of {} values", model::limits::outcomes),
         "for a number that stays the same throughout a run, declare it 'symbolic'"});
  }
  const Expr* condition = statement.operands.empty() ? nullptr : statement.operands.front().get();
  // A condition that makes choices of its own has to come after this one is settled.
  const bool filters_early =
      condition != nullptr && !condition->is_impure && !condition->consults_symbolic && !domain.listed;
  const auto filter = [&](Operand chosen, BlockId skip) {
    bind_element(local, domain, chosen, skip);
    if (filters_early) {
      builder_.when(builder_.negate(scalar(*condition)), [&] { builder_.jump(skip); });
    }
  };
  const std::string text = statement.span.excerpt();
  const std::string wanted = "some" + text.substr(text.find("choose") + std::string_view("choose").size());
  if (domain.members || domain.cells || filters_early) {
    choose_where(domain.lo, domain.hi, filter, statement.span, wanted);
  } else {
    const Operand chosen = domain.listed
                               ? choose_listed(*domain.listed, statement.span)
                               : choose_where(domain.lo, domain.hi, nullptr, statement.span, wanted);
    bind_element(local, domain, chosen, builder_.current_block());
  }
  if (condition != nullptr && !filters_early) {
    require(*condition);
  }
  if (statement.kind == typed::StmtKind::FairChoose) {
    const Type* optional = context_.types.optional(local->type);
    fair_picks_.push_back({local, context_.new_scratch(optional), blamed(statement.span)});
    builder_.write(fair_picks_.back().picked, wrapped(locals_[local], optional));
  }
}

Operand CodeLowering::contains(const Expr& expr) {
  const typed::Domain& domain = expr.binders.front().domain;
  const Linear key = linear(*expr.operands[0]);
  const auto within = [&](const Linear& lo, const Linear& hi) {
    const Operand is_high_enough = precedes(lo, key, false, expr.span);
    return builder_.binary(Op::And, is_high_enough, precedes(key, hi, false, expr.span));
  };
  if (domain.kind == DomainKind::Members) {
    const Lvalue members = value(*domain.operands[0]).place;
    touch(key.front());
    const Operand found = builder_.new_variable({0, 1}, Operand::of(0));
    builder_.when(
        within(as_linear(Operand::of(domain.element->lo)), as_linear(Operand::of(domain.element->hi))), [&] {
          const Operand copies = builder_.load(builder_.at_key(members, key.front()));
          builder_.move(found, builder_.binary(Op::NotEqual, copies, Operand::of(0)));
        });
    return found;
  }
  std::vector<Linear> operands;
  for (const typed::ExprPtr& operand : domain.operands) {
    operands.push_back(linear(*operand));
  }
  if (domain.kind == DomainKind::Interval) {
    return within(operands[0], operands[1]);
  }
  Operand found = Operand::of(0);
  for (const Linear& element : operands) {
    found = builder_.binary(Op::Or, found, coincide(key, element, expr.span));
  }
  return found;
}

void CodeLowering::for_bindings(const Expr& quantifier, std::size_t first_binder, std::uint64_t outer_turns,
                                const std::function<void(std::uint64_t)>& body) {
  if (first_binder == quantifier.binders.size()) {
    body(outer_turns);
    return;
  }
  const typed::Binder& binder = quantifier.binders[first_binder];
  const Elements domain = elements(binder.domain, false);
  for_each(binder.local, domain, [&] {
    for_bindings(quantifier, first_binder + 1, saturating_product(outer_turns, most_turns(domain)), body);
  });
}

Operand CodeLowering::quantified_condition(const Expr& expr) {
  // Short loops run faster without a branch.
  constexpr std::uint64_t most_unbranched_turns = 8;
  const bool is_all = expr.quantifier == typed::Quantifier::All;
  const Operand result = builder_.new_variable({0, 1}, Operand::of(is_all ? 1 : 0));
  const BlockId decided = builder_.new_block();
  const std::size_t failures_before = failure_count_;
  const std::size_t premises_before = context_.program.premises.size();
  for_bindings(expr, 0, 1, [&](std::uint64_t turns) {
    const Operand holds = scalar(*expr.operands[0]);
    builder_.move(result, builder_.binary(is_all ? Op::And : Op::Or, result, holds));
    // The remaining values can be skipped only if nothing shows whether they were looked at.
    const bool is_silent =
        failure_count_ == failures_before && context_.program.premises.size() == premises_before;
    if (is_silent && (turns > most_unbranched_turns || expr.consults_symbolic)) {
      builder_.when(is_all ? builder_.negate(holds) : holds, [&] { builder_.jump(decided); });
    }
  });
  builder_.continue_in(decided);
  return result;
}

CodeLowering::Linear CodeLowering::quantified_sum(const Expr& expr) {
  const ValueRange any_number = ValueRange::of(*context_.types.integer());
  Linear total = as_linear({});
  // How often each total has wrapped upwards, less downwards, so that overflow does not depend on the order.
  Linear wraps = as_linear({});
  const std::size_t terms = expr.is_symbolic ? total.size() : 1;
  for (std::size_t term = 0; term < terms; ++term) {
    total[term] = builder_.new_variable(any_number, Operand::of(0));
    wraps[term] = builder_.new_variable({0, 0}, Operand::of(0));
  }
  for_bindings(expr, 0, 1, [&](std::uint64_t turns) {
    const Linear added = linear(*expr.operands[0]);
    const bool is_bounded = turns < saturating_product(turns, 2);
    const ValueRange times = is_bounded ? ValueRange{0, static_cast<std::int64_t>(turns)} : any_number;
    for (std::size_t term = 0; term < terms; ++term) {
      const ValueRange range = builder_.range_of(added[term]);
      if (can_overflow(Op::Multiply, range, times)) {
        builder_.facts(wraps[term]).range = any_number;
        const Operand sign =
            builder_.binary(Op::Max, builder_.binary(Op::Min, added[term], Operand::of(1)), Operand::of(-1));
        const Operand wrap =
            builder_.binary(Op::Multiply, builder_.binary(Op::AddOverflows, total[term], added[term]), sign);
        builder_.move(wraps[term], builder_.binary(Op::Add, wraps[term], wrap));
      }
      builder_.move(total[term], builder_.binary(Op::Add, total[term], added[term]));
      builder_.facts(total[term]).range = range_after(Op::Multiply, range, times);
    }
  });
  for (std::size_t term = 0; term < terms; ++term) {
    if (builder_.range_of(wraps[term]).hi != 0) {
      end_path_unless(builder_.negate(wraps[term]), SiteKind::Error, expr.span, "this overflows 64 bits");
    }
  }
  return total;
}

}  // namespace trawl::lower
