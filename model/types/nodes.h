// Makes the nodes of the typed tree. Nothing here checks that the operands suit.
#pragma once

#include <vector>

#include "model/types/tree.h"

namespace trawl::typed {

/// Passes the operands' impurity and use of symbolic values up to `expr`.
ExprPtr make(Expr expr);
ExprPtr make(ExprKind kind, const Type* type, Span span, std::vector<ExprPtr> operands);

ExprPtr make_constant(const Type* type, Span span, std::int64_t value);
/// The value whose bits are all zero.
ExprPtr make_default(const Type* type, Span span);
ExprPtr make_local(const Local* local, Span span);
/// `instance` is null unless the variable belongs to an indexed component.
ExprPtr make_variable(const Variable* variable, const ExprPtr& instance, Span span);
ExprPtr make_field(const ExprPtr& record, std::size_t field, Span span);
ExprPtr make_unwrap(const ExprPtr& optional);
ExprPtr make_binary(Operator op, const Type* type, Span span, ExprPtr left, ExprPtr right);
ExprPtr make_is_present(const model::TypeTable& types, const ExprPtr& optional);
ExprPtr make_timer_is(const model::TypeTable& types, ExprPtr timer, std::int64_t status, Span span);
ExprPtr make_modify(Method method, Span span, std::vector<ExprPtr> operands, const Type* result = nullptr);
/// `result` may be null.
ExprPtr make_sequence(Block statements, const ExprPtr& result, Span span, bool is_impure);

Stmt make_let(const Local* local, const ExprPtr& value);
Stmt make_assign(const ExprPtr& target, ExprPtr value);
Stmt make_evaluate(const ExprPtr& expr);
Stmt make_if(const ExprPtr& condition, Block if_true, Block if_false = {});

/// Whether `expr` selects a part of its first operand.
bool is_selector(const Expr& expr);
/// What a chain of selectors starts from.
const Expr& root_of(const Expr& expr);

/// Calls `on_statement` and `on_expression` on the direct children of a node.
template <typename OnStatement, typename OnExpression>
void for_each_child(const Expr& expr, OnStatement on_statement, OnExpression on_expression) {
  for (const Stmt& statement : expr.statements) {
    on_statement(statement);
  }
  for (const Binder& binder : expr.binders) {
    for (const ExprPtr& operand : binder.domain.operands) {
      on_expression(*operand);
    }
  }
  for (const ExprPtr& operand : expr.operands) {
    on_expression(*operand);
  }
}

template <typename OnStatement, typename OnExpression>
void for_each_child(const Stmt& statement, OnStatement on_statement, OnExpression on_expression) {
  for (const ExprPtr& operand : statement.binder.domain.operands) {
    on_expression(*operand);
  }
  for (const ExprPtr& operand : statement.operands) {
    on_expression(*operand);
  }
  for (const Block& block : statement.blocks) {
    for (const Stmt& inner : block) {
      on_statement(inner);
    }
  }
}

}  // namespace trawl::typed
