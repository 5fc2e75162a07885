#include "model/types/nodes.h"

namespace trawl::typed {

ExprPtr make(Expr expr) {
  const auto inherit = [&](const Expr& operand) {
    expr.is_impure = expr.is_impure || operand.is_impure;
    expr.consults_symbolic = expr.consults_symbolic || operand.consults_symbolic;
  };
  // Statements are not looked into, so a sequence is assumed to consult a symbolic value.
  for_each_child(expr, [&](const Stmt&) { expr.consults_symbolic = true; }, inherit);
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr make(ExprKind kind, const Type* type, Span span, std::vector<ExprPtr> operands) {
  return make({.kind = kind, .type = type, .span = span, .operands = std::move(operands)});
}

ExprPtr make_constant(const Type* type, Span span, std::int64_t value) {
  return make({.kind = ExprKind::Constant, .type = type, .span = span, .value = value});
}

ExprPtr make_default(const Type* type, Span span) {
  return make_constant(type, span, type->bias());
}

ExprPtr make_local(const Local* local, Span span) {
  return make({.kind = ExprKind::Local, .type = local->type, .span = span, .local = local});
}

ExprPtr make_variable(const Variable* variable, const ExprPtr& instance, Span span) {
  const Type* type = variable->layout.type;
  ExprPtr whole = make({.kind = ExprKind::Variable, .type = type, .span = span, .variable = variable});
  return instance ? make(ExprKind::Index, type->element, span, {whole, instance}) : whole;
}

ExprPtr make_field(const ExprPtr& record, std::size_t field, Span span) {
  return make({.kind = ExprKind::Field,
               .type = record->type->fields[field].type,
               .span = span,
               .operands = {record},
               .value = static_cast<std::int64_t>(field)});
}

ExprPtr make_unwrap(const ExprPtr& optional) {
  return make(ExprKind::Unwrap, optional->type->element, optional->span, {optional});
}

ExprPtr make_binary(Operator op, const Type* type, Span span, ExprPtr left, ExprPtr right) {
  const bool is_symbolic = type->is_number() && (left->is_symbolic || right->is_symbolic);
  return make({.kind = ExprKind::Binary,
               .type = type,
               .span = span,
               .operands = {std::move(left), std::move(right)},
               .op = op,
               .is_symbolic = is_symbolic});
}

ExprPtr make_is_present(const model::TypeTable& types, const ExprPtr& optional) {
  const Span span = optional->span;
  return make_binary(Operator::NotEqual, types.boolean(), span, optional, make_default(optional->type, span));
}

ExprPtr make_timer_is(const model::TypeTable& types, ExprPtr timer, std::int64_t status, Span span) {
  return make({.kind = ExprKind::TimerIs,
               .type = types.boolean(),
               .span = span,
               .operands = {std::move(timer)},
               .value = status});
}

ExprPtr make_modify(Method method, Span span, std::vector<ExprPtr> operands, const Type* result) {
  return make({.kind = ExprKind::Modify,
               .type = result,
               .span = span,
               .operands = std::move(operands),
               .method = method,
               .is_impure = true});
}

ExprPtr make_sequence(Block statements, const ExprPtr& result, Span span, bool is_impure) {
  Expr sequence{.kind = ExprKind::Sequence, .span = span, .statements = std::move(statements)};
  sequence.is_impure = is_impure;
  if (result) {
    sequence.type = result->type;
    sequence.operands = {result};
  }
  return make(std::move(sequence));
}

Stmt make_let(const Local* local, const ExprPtr& value) {
  return {.kind = StmtKind::Let, .span = value->span, .operands = {value}, .binder = {.local = local}};
}

Stmt make_assign(const ExprPtr& target, ExprPtr value) {
  return {.kind = StmtKind::Assign, .span = target->span, .operands = {target, std::move(value)}};
}

Stmt make_evaluate(const ExprPtr& expr) {
  return {.kind = StmtKind::Evaluate, .span = expr->span, .operands = {expr}};
}

Stmt make_if(const ExprPtr& condition, Block if_true, Block if_false) {
  Stmt statement{.kind = StmtKind::If, .span = condition->span, .operands = {condition}};
  statement.blocks.push_back(std::move(if_true));
  statement.blocks.push_back(std::move(if_false));
  return statement;
}

bool is_selector(const Expr& expr) {
  return expr.kind == ExprKind::Field || expr.kind == ExprKind::Index || expr.kind == ExprKind::Unwrap;
}

const Expr& root_of(const Expr& expr) {
  const Expr* root = &expr;
  while (is_selector(*root)) {
    root = root->operands.front().get();
  }
  return *root;
}

}  // namespace trawl::typed
