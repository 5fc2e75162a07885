#include <utility>

#include "model/base/limits.h"
#include "model/lower/code_lowering.h"

namespace trawl::lower {

using ir::Op;
using ir::SiteKind;
using typed::Expr;
using typed::Stmt;
using typed::StmtKind;

void CodeLowering::block(const typed::Block& statements) {
  for (const Stmt& each : statements) {
    context_.require_room(builder_, blamed(each.span));
    statement(each);
  }
}

void CodeLowering::step_body(const typed::Block& statements, const typed::Action* action) {
  action_ = action;
  finish_ = builder_.new_block();
  returns_.push_back({finish_});
  block(statements);
  returns_.pop_back();
  builder_.continue_in(finish_);
}

void CodeLowering::statement(const Stmt& statement) {
  const Expr* operand = statement.operands.empty() ? nullptr : statement.operands.front().get();
  switch (statement.kind) {
    case StmtKind::Let:
      return bind(statement.binder.local, *statement.operands.front());
    case StmtKind::Assign:
      return assign(statement);
    case StmtKind::Evaluate:
      return discard(*statement.operands.front());
    case StmtKind::If:
      return if_statement(statement);
    case StmtKind::For:
      return for_each(statement.binder.local, elements(statement.binder.domain, true),
                      [&] { block(statement.blocks[0]); });
    case StmtKind::While:
      return while_loop(statement);
    case StmtKind::Break:
      return builder_.jump(loops_.back().exit);
    case StmtKind::Continue:
      return builder_.jump(loops_.back().next_turn);
    case StmtKind::Return:
      if (operand != nullptr) {
        const Datum result = value(*operand);
        set_result(returns_.back().result, result, returns_.back().range);
      }
      return builder_.jump(returns_.back().exit);
    case StmtKind::Choose:
    case StmtKind::FairChoose:
      return choose(statement);
    case StmtKind::Either:
      return either(statement);
    case StmtKind::Require:
      return require(*statement.operands.front());
    case StmtKind::Assert:
      return assertion(statement);
    case StmtKind::Yield:
      return add_boundary(statement.span, nullptr);
    case StmtKind::Sleep:
      return sleep(statement);
    case StmtKind::Inject:
      return inject(statement);
    case StmtKind::Restart:
      return restart(statement);
    case StmtKind::Finish:
      return builder_.jump(finish_);
    case StmtKind::Note:
      return note(statement);
    case StmtKind::Mark:
      return builder_.emit({.op = ir::Op::Mark, .id = static_cast<std::uint32_t>(operand->value)});
    case StmtKind::Bound:
      return end_path(SiteKind::Cut, statement.span, statement.texts.front());
  }
}

void CodeLowering::discard(const Expr& expr) {
  if (expr.is_symbolic) {
    linear(expr);
  } else {
    value(expr);
  }
}

void CodeLowering::assign(const Stmt& statement) {
  const Expr& target = *statement.operands[0];
  const Expr& source = *statement.operands[1];
  // `+=` reads its target before anything else, so no other assignment can come between.
  if (target.kind == typed::ExprKind::Local && target.type->is_scalar) {
    const Operand variable = locals_.at(target.local).scalar;
    read_target_ = [&] { return value(target); };
    builder_.move(variable, scalar(source));
    return;
  }
  const Path path = prepare(target);
  read_target_ = [&] { return builder_.read(locate(path)); };
  const Datum assigned = value(source);
  builder_.write(locate(path), assigned);
}

void CodeLowering::if_statement(const Stmt& statement) {
  const BlockId if_true = builder_.new_block();
  const BlockId if_false = builder_.new_block();
  const BlockId after = builder_.new_block();
  builder_.branch(scalar(*statement.operands[0]), if_true, if_false);
  builder_.enter(if_true);
  block(statement.blocks[0]);
  builder_.jump(after);
  builder_.enter(if_false);
  block(statement.blocks[1]);
  builder_.continue_in(after);
}

void CodeLowering::while_loop(const Stmt& statement) {
  constexpr std::int64_t most = model::limits::while_turns;
  if (turns_.is_constant()) {
    turns_ = new_step_variable({0, most + 1});
  }
  const Loop loop{builder_.new_block(), builder_.new_block()};
  const BlockId turn = builder_.new_block();
  const std::uint64_t work_before = work_;
  const std::size_t first_boundary = boundaries_.size();
  builder_.continue_in(loop.next_turn);
  builder_.branch(scalar(*statement.operands[0]), turn, loop.exit);
  builder_.enter(turn);
  builder_.move(turns_, builder_.add(turns_, 1));
  end_path_unless(builder_.binary(Op::LessEqual, turns_, Operand::of(most)), SiteKind::Error,
                  statement.operands[0]->span,
                  "this loop has not ended after " + std::to_string(most) + " turns");
  end_turn(work_before, most);
  loops_.push_back(loop);
  block(statement.blocks[0]);
  loops_.pop_back();
  builder_.jump(loop.next_turn);
  builder_.enter(loop.exit);
  for (Boundary& boundary : std::span(boundaries_).subspan(first_boundary)) {
    boundary.is_in_while = true;
  }
}

void CodeLowering::either(const Stmt& statement) {
  const auto last = static_cast<std::int64_t>(statement.blocks.size()) - 1;
  const Operand chosen = choose_where(Operand::of(0), Operand::of(last), nullptr, statement.span, "");
  const BlockId after = builder_.new_block();
  for (std::int64_t branch = 0; branch < last; ++branch) {
    builder_.when(builder_.binary(Op::Equal, chosen, Operand::of(branch)), [&] {
      block(statement.blocks[static_cast<std::size_t>(branch)]);
      builder_.jump(after);
    });
  }
  block(statement.blocks.back());
  builder_.continue_in(after);
}

void CodeLowering::assertion(const Stmt& statement) {
  const Expr& condition = *statement.operands.front();
  const std::string& reason = statement.texts.front();
  end_path_unless(scalar(condition), SiteKind::Error, statement.span,
                  "an assertion fails: " + (reason.empty() ? condition.span.excerpt() : reason));
}

void CodeLowering::inject(const Stmt& statement) {
  for (const Lvalue& budget : context_.faults.budgets_of(*statement.fault)) {
    const Operand left = builder_.load(budget);
    end_path_unless(left, SiteKind::Drop, statement.span,
                    "it needs a budget for " + statement.fault->layout.name);
    builder_.store(budget, builder_.add(left, -1));
  }
  context_.faults.inject(builder_, *statement.fault);
}

void CodeLowering::restart(const Stmt& statement) {
  ir::Instruction call{.op = Op::Call, .id = context_.restart_function(statement.component)};
  Operand index;
  if (!statement.operands.empty()) {
    index = scalar(*statement.operands.front());
    call.operands = {index};
  }
  const Operand ends_step = is_acting(statement.component, index);
  builder_.emit(std::move(call));
  if (!ends_step.is_constant() || ends_step.constant != 0) {
    builder_.when(ends_step, [&] { builder_.jump(finish_); });
  }
}

void CodeLowering::note(const Stmt& statement) {
  const auto id = static_cast<std::uint32_t>(context_.program.notes.size());
  context_.program.notes.push_back({.texts = statement.texts,
                                    .span = blamed(statement.span),
                                    .is_from_library = statement.span.in_library(),
                                    .markup = statement.markup});
  const std::size_t failures = failure_count_;
  const std::uint64_t work = work_;
  for (std::uint32_t hole = 0; hole < statement.operands.size(); ++hole) {
    const Expr& shown = *statement.operands[hole];
    context_.program.notes[id].holes.push_back(shown.type);
    const BlockId narration = builder_.new_block();
    const BlockId after = builder_.new_block();
    builder_.terminate({.exit = ir::Exit::Narrate, .next = narration, .otherwise = after});
    builder_.enter(narration);
    const Datum datum = shown.is_symbolic ? Datum{.scalar = linear(shown).front()} : value(shown);
    builder_.emit(
        {.op = Op::Show, .a = datum.scalar, .address = datum.place.address, .width = hole, .id = id});
    builder_.continue_in(after);
  }
  builder_.emit({.op = Op::Note, .id = id});
  // Searches skip notes, so their code counts neither as a way to fail nor as work.
  failure_count_ = failures;
  work_ = work;
}

}  // namespace trawl::lower
