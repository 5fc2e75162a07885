#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::Block;
using typed::ExprKind;
using typed::Stmt;
using typed::StmtKind;
using SyntaxStmt = syntax::StmtKind;

bool breaks_out(const Block& block) {
  return std::ranges::any_of(block, [](const Stmt& statement) {
    const bool is_loop = statement.kind == StmtKind::For || statement.kind == StmtKind::While;
    return statement.kind == StmtKind::Break ||
           (!is_loop && std::ranges::any_of(statement.blocks, breaks_out));
  });
}

bool is_literally(const typed::Expr& condition, bool value) {
  return condition.kind == ExprKind::Constant && (condition.value != 0) == value;
}

bool leaves(const Stmt& statement) {
  switch (statement.kind) {
    case StmtKind::Return:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Bound:
    case StmtKind::Finish:
      return true;
    case StmtKind::If:
    case StmtKind::Either:
      return std::ranges::all_of(statement.blocks, always_leaves);
    case StmtKind::Require:
    case StmtKind::Assert:
      return is_literally(*statement.operands.front(), false);
    case StmtKind::While:
      return is_literally(*statement.operands.front(), true) && !breaks_out(statement.blocks.front());
    default:
      return false;
  }
}

}  // namespace

bool always_leaves(const Block& block) {
  return std::ranges::any_of(block, leaves);
}

void BodyChecker::signature(Routine& routine) {
  const syntax::Decl& decl = *routine.declaration;
  typed::Function& function = *routine.function;
  if (scope_.component != nullptr && scope_.component->index != nullptr) {
    function.parameters.push_back(scope_.component->index);
    routine.defaults.emplace_back();
  }
  declare_bindings(routine);
  UniqueNames names;
  for (const syntax::Parameter& parameter : decl.parameters) {
    names.add(parameter.name);
    if (const auto binding = routine.bindings.find(&parameter); binding != routine.bindings.end()) {
      require_signature(parameter, binding->second, parameter.name.span);
      continue;
    }
    if (parameter.is_changeable && parameter.default_value) {
      reject(parameter.default_value->span, "a 'var' parameter cannot have a default");
    }
    const Meaning declared = type_or_handle(parameter.type);
    require_copyable(declared.type, parameter.type.span);
    function.parameters.push_back(
        new_local({parameter.name.text, declared.type, parameter.is_changeable, declared.handle}));
    routine.defaults.push_back(parameter.default_value ? constant(*parameter.default_value, declared.type)
                                                       : nullptr);
  }
  if (decl.type) {
    function.result = copyable_type(*decl.type);
  }
}

void BodyChecker::function(Routine& routine) {
  typed::Function& function = *routine.function;
  const syntax::Decl& decl = *routine.declaration;
  function_ = &function;
  std::vector<syntax::Name> names = decl.names;
  for (const syntax::Parameter& parameter : decl.parameters) {
    if (!routine.bindings.contains(&parameter)) {
      names.push_back(parameter.name);
    }
  }
  typed::Expr handler_call{.kind = ExprKind::Call};
  for (const typed::Local* parameter : function.parameters) {
    if (scope_.component == nullptr || parameter != scope_.component->index) {
      const syntax::Name& name = names[locals_.size()];
      locals_.push_back({name, parameter});
      resolver_.indexer().use_local(name.span, name, *parameter);
    }
    handler_call.positions.push_back(handler_call.operands.size());
    handler_call.operands.push_back(typed::make_local(parameter, decl.span));
  }
  declare_bindings(routine);
  function.body = action_body(decl.body);
  for (Routine* handler : routine.handlers) {
    handler_call.span = handler->declaration->value->span;
    function.body.push_back(typed::make_evaluate(finish_call(*handler, handler_call)));
  }
  if (function.result != nullptr && !always_leaves(function.body)) {
    reject(decl.name.span, fmt::format("'{}' can reach its end without returning a value", function.name),
           "end it with 'return', or with 'assert false' if that cannot happen");
  }
  function.effects = effects_;
  function.depth = deepest_;
  function.size = size_;
}

Block BodyChecker::action_body(const syntax::Block& text) {
  Block body = block(text);
  if (had_error_) {
    throw CheckError{};
  }
  return body;
}

Block BodyChecker::init_body(const syntax::Block& text) {
  in_init_ = true;
  return action_body(text);
}

Block BodyChecker::block(const syntax::Block& text) {
  const Region region(*this);
  Block result;
  for (const syntax::Stmt& each : text) {
    if (resolver_.attempt(scope_, [&] { statement(each, result); })) {
      continue;
    }
    had_error_ = true;
    if (!each.name.text.empty() && each.kind != SyntaxStmt::For) {
      locals_.push_back({each.name, nullptr});
    }
  }
  return result;
}

Block BodyChecker::loop_body(const syntax::Block& text) {
  ++loop_depth_;
  Block body = block(text);
  --loop_depth_;
  return body;
}

void BodyChecker::statement(const syntax::Stmt& text, Block& out) {
  const Node node(*this, text.span);
  switch (text.kind) {
    case SyntaxStmt::Assign:
      out.push_back(assignment(text));
      break;
    case SyntaxStmt::Let:
    case SyntaxStmt::Var:
      local_declaration(text, out);
      break;
    case SyntaxStmt::Evaluate:
      if (text.blocks.empty()) {
        out.push_back(typed::make_evaluate(meaning(text.operands.front()).value));
      } else {
        handle_error(text, out);
      }
      break;
    case SyntaxStmt::StaticAssert:
      static_assertion(text.operands.front(), text.text);
      break;
    case SyntaxStmt::Return:
      out.push_back(return_statement(text));
      break;
    case SyntaxStmt::Choose:
    case SyntaxStmt::FairChoose:
      out.push_back(choose(text));
      break;
    case SyntaxStmt::Match:
      match(text, out);
      break;
    case SyntaxStmt::Restart:
      restart(text, out);
      break;
    case SyntaxStmt::If:
    case SyntaxStmt::StaticIf:
    case SyntaxStmt::For:
    case SyntaxStmt::While:
    case SyntaxStmt::Break:
    case SyntaxStmt::Continue:
    case SyntaxStmt::Either:
      control_statement(text, out);
      break;
    default:
      effect_statement(text, out);
  }
}

void BodyChecker::control_statement(const syntax::Stmt& text, Block& out) {
  const Region region(*this);
  Stmt result{.span = text.span};
  switch (text.kind) {
    case SyntaxStmt::If:
      result.kind = StmtKind::If;
      result.operands = {condition(text.operands.front())};
      result.blocks.push_back(block(text.blocks.front()));
      result.blocks.push_back(text.blocks.size() > 1 ? block(text.blocks.back()) : Block());
      break;
    case SyntaxStmt::StaticIf: {
      const std::size_t branch = constant(text.operands.front(), types_.boolean())->value != 0 ? 0 : 1;
      if (branch < text.blocks.size()) {
        std::ranges::move(block(text.blocks[branch]), std::back_inserter(out));
      }
      return;
    }
    case SyntaxStmt::For:
      result.kind = StmtKind::For;
      result.binder = binder(text.name, text.operands.front());
      result.blocks.push_back(loop_body(text.blocks.front()));
      break;
    case SyntaxStmt::While:
      result.kind = StmtKind::While;
      result.operands = {condition(text.operands.front())};
      result.blocks.push_back(loop_body(text.blocks.front()));
      break;
    case SyntaxStmt::Either:
      do_impure(text.span, "use 'either'");
      result.kind = StmtKind::Either;
      for (const syntax::Block& branch : text.blocks) {
        result.blocks.push_back(block(branch));
      }
      break;
    default:
      if (loop_depth_ == 0) {
        reject(text.span, fmt::format("'{}' is outside any loop", text.span.excerpt()));
      }
      result.kind = text.kind == SyntaxStmt::Break ? StmtKind::Break : StmtKind::Continue;
  }
  out.push_back(std::move(result));
}

void BodyChecker::effect_statement(const syntax::Stmt& text, Block& out) {
  Stmt result{.span = text.span, .texts = {text.text}};
  switch (text.kind) {
    case SyntaxStmt::Yield:
      do_yield(text.span);
      result.kind = StmtKind::Yield;
      break;
    case SyntaxStmt::Await:
      do_yield(text.span);
      out.push_back({.kind = StmtKind::Yield, .span = text.span});
      [[fallthrough]];
    case SyntaxStmt::Require:
      do_impure(text.span, "use 'require'");
      result.kind = StmtKind::Require;
      result.operands = {condition(text.operands.front())};
      break;
    case SyntaxStmt::Sleep:
      do_yield(text.span);
      result.kind = StmtKind::Sleep;
      result.operands = duration(text.operands.front());
      break;
    case SyntaxStmt::Assert:
      result.kind = StmtKind::Assert;
      result.operands = {condition(text.operands.front())};
      break;
    case SyntaxStmt::Inject: {
      const Meaning fault = meaning(text.operands.front());
      if (fault.kind != MeaningKind::Fault) {
        reject(text.operands.front().span, fmt::format("expected a fault, found {}", describe(fault)));
      }
      do_impure(text.span, "inject a fault");
      result.kind = StmtKind::Inject;
      result.fault = fault.variable;
      break;
    }
    case SyntaxStmt::Note:
      result = note(text);
      break;
    default:
      do_impure(text.span, "use 'bound'");
      result.kind = StmtKind::Bound;
  }
  out.push_back(std::move(result));
}

void BodyChecker::local_declaration(const syntax::Stmt& text, Block& out) {
  typed::Local local{.is_mutable = text.kind == SyntaxStmt::Var};
  if (text.type) {
    const Meaning declared = type_or_handle(*text.type);
    require_copyable(declared.type, text.type->span);
    local.type = declared.type;
    local.handle = declared.handle;
  }
  ExprPtr value;
  if (!text.blocks.empty()) {
    value = unwrap_or_leave(text, out);
  } else if (!text.operands.empty()) {
    value = text.type ? filling(text.operands.front(), local.type) : inferred(text.operands.front());
  } else if (local.type->has_default) {
    value = typed::make_default(local.type, text.span);
  } else {
    reject(text.span, fmt::format("'{}' needs a value: {} has no default", text.name.text, local.type->name));
  }
  if (!text.type) {
    // The range of its first value says nothing about those that it is given later.
    const bool widens = local.is_mutable && value->type->is_number() && !value->type->is_distinct;
    local.type = widens ? types_.integer() : value->type;
    local.handle = value->kind == ExprKind::Local ? value->local->handle : nullptr;
  }
  value = convert(types_, value, local.type);
  out.push_back(typed::make_let(declare(text.name, std::move(local)), value));
}

Stmt BodyChecker::assignment(const syntax::Stmt& text) {
  const ExprPtr target = operand(text.operands[0]);
  do_store(*target);
  if (text.text == "=") {
    return typed::make_assign(target, value_as(text.operands[1], target->type));
  }
  const ExprPtr current = unwrapped(typed::make(ExprKind::Target, target->type, target->span, {}));
  if (!current->type->is_number()) {
    reject_type(*target, "a number");
  }
  const auto op = text.text == "+=" ? typed::Operator::Add : typed::Operator::Subtract;
  const ExprPtr updated = arithmetic(op, text.span, current, number(text.operands[1]));
  return typed::make_assign(target, convert(types_, updated, target->type));
}

Stmt BodyChecker::return_statement(const syntax::Stmt& text) {
  const Type* result = function_ == nullptr ? nullptr : function_->result;
  Stmt statement{.kind = StmtKind::Return, .span = text.span};
  if (text.operands.empty()) {
    if (result != nullptr) {
      reject(text.span, fmt::format("expected a {} to return", result->name));
    }
    return statement;
  }
  const syntax::Expr& value = text.operands.front();
  if (result == nullptr) {
    reject(value.span, "there is no value to return here", "a bare 'return' is followed by '}' or ';'");
  }
  statement.operands = {returned(value)};
  return statement;
}

Stmt BodyChecker::choose(const syntax::Stmt& text) {
  do_impure(text.span, "choose");
  Stmt result{
      .kind = StmtKind::Choose, .span = text.span, .binder = binder(text.name, text.operands.front())};
  if (text.operands.size() > 1) {
    result.operands = {condition(text.operands.back())};
  }
  if (text.kind == SyntaxStmt::FairChoose) {
    if (!result.binder.local->type->is_countable()) {
      reject(text.operands.front().span, "'fair choose' needs a type, a set or a range with known ends");
    }
    result.kind = StmtKind::FairChoose;
    effects_.needs_caller = true;
  }
  return result;
}

void BodyChecker::restart(const syntax::Stmt& text, Block& out) {
  do_impure(text.span, "restart a component");
  resolver_.model().has_own_restart |= !text.span.in_library();
  effects_.writes_state = true;
  effects_.needs_caller = true;
  Stmt result{.kind = StmtKind::Restart, .span = text.span, .component = scope_.component};
  if (text.operands.empty()) {
    if (scope_.component == nullptr) {
      reject(text.span, "'restart' is outside any component", "say which: restart Manager[m]");
    }
    if (scope_.component->index != nullptr) {
      result.operands = {typed::make_local(scope_.component->index, text.span)};
    }
    scope_.component->is_restarted = true;
    out.push_back(std::move(result));
    out.push_back({.kind = StmtKind::Finish, .span = text.span});
    return;
  }
  std::tie(result.component, result.operands) = one_instance(text.operands.front());
  resolver_.scope_of(*result.component).component->is_restarted = true;
  out.push_back(std::move(result));
}

}  // namespace trawl::check
