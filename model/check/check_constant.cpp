#include <fmt/format.h>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/lower/lower.h"
#include "model/types/format.h"
#include "model/types/loop_order.h"
#include "model/types/nodes.h"

namespace trawl::check {

ExprPtr BodyChecker::constant_expression(const syntax::Expr& text, const Type* type) {
  const Region region(*this, "a constant");
  constant_floor_ = locals_.size();
  return type == nullptr ? inferred(text) : filling(text, type);
}

ExprPtr BodyChecker::evaluate(const ExprPtr& expr) {
  if (expr->kind == typed::ExprKind::Constant) {
    return expr;
  }
  // Such a constant would single out one identity, and symmetry reduction would then be unsound.
  if (const auto loop = expr->type->has_identity ? typed::find_order_dependent_loop(*expr) : std::nullopt) {
    reject(expr->span, "a constant or an initialiser cannot depend on the order of identities",
           fmt::format("the order of the loop at {} could matter; pick identities in 'init'", loop->place()));
  }
  auto result = lower::evaluate_constant(resolver_.model(), *expr);
  if (auto* problem = std::get_if<Diagnostic>(&result)) {
    throw CheckError{std::move(*problem)};
  }
  return std::get<ExprPtr>(result);
}

ExprPtr BodyChecker::constant(const syntax::Expr& text, const Type* type) {
  return evaluate(constant_expression(text, type));
}

std::int64_t BodyChecker::constant_within(const syntax::Expr& text, std::int64_t lo, std::int64_t hi,
                                          const std::string& what) {
  const std::int64_t value = constant(text, types_.integer())->value;
  if (value < lo || value > hi) {
    reject(text.span, fmt::format("{} must be in {}..{}, and {} is not", what, lo, hi, value));
  }
  return value;
}

ExprPtr BodyChecker::initial_value(const syntax::Expr& text, const Type* cell, const typed::Local* index) {
  constant_index_ = index;
  const ExprPtr value = constant_expression(text, cell);
  if (index == nullptr) {
    return evaluate(value);
  }
  const Span span = text.span;
  const Type* key = index->type;
  const typed::Local* cells = new_local({.type = types_.array(key, cell), .is_mutable = true});
  const ExprPtr all_cells = typed::make_local(cells, span);
  const ExprPtr own_cell =
      typed::make(typed::ExprKind::Index, cell, span, {all_cells, typed::make_local(index, span)});
  const typed::Domain instances{
      .element = key,
      .operands = {typed::make_constant(key, span, key->lo), typed::make_constant(key, span, key->hi)}};
  typed::Block statements = {typed::make_let(cells, typed::make_default(cells->type, span))};
  statements.push_back({.kind = typed::StmtKind::For,
                        .span = span,
                        .blocks = {{typed::make_assign(own_cell, value)}},
                        .binder = {index, instances}});
  return evaluate(typed::make_sequence(std::move(statements), all_cells, span, false));
}

std::string BodyChecker::constant_text(const syntax::Stmt& note) {
  std::string text = note.texts.front();
  for (std::size_t hole = 0; hole < note.operands.size(); ++hole) {
    if (const std::optional<std::string> name = component_name(note.operands[hole])) {
      text += *name;
    } else if (const ExprPtr shown = constant(note.operands[hole], nullptr); shown->type->is_scalar) {
      text += model::ValueFormatter().scalar(*shown->type, shown->value);
    } else {
      model::Bits bits = shown->bits;
      bits.resize(model::words_for(shown->type->bits) + 1);
      text += model::ValueFormatter().value(*shown->type, bits.data(), 0);
    }
    text += note.texts[hole + 1];
  }
  return text;
}

void BodyChecker::static_assertion(const syntax::Expr& condition, const std::string& message) {
  if (constant(condition, types_.boolean())->value == 0) {
    reject_use(condition.span, {},
               message.empty() ? fmt::format("this needs {}", condition.span.excerpt()) : message);
  }
}

}  // namespace trawl::check
