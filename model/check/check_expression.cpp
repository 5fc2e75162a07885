// Operators, and what an operand must be.
#include <fmt/format.h>

#include <map>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::ExprKind;
using typed::Operator;
using Syntax = syntax::ExprKind;

Operator operator_for(const std::string& symbol) {
  static const std::map<std::string, Operator> operators = {
      {"+", Operator::Add},       {"-", Operator::Subtract},      {"*", Operator::Multiply},
      {"/", Operator::Divide},    {"%", Operator::Remainder},     {"==", Operator::Equal},
      {"!=", Operator::NotEqual}, {"<", Operator::Less},          {"<=", Operator::LessEqual},
      {">", Operator::Greater},   {">=", Operator::GreaterEqual},
  };
  return operators.at(symbol);
}

bool is_optional_number(const typed::Expr& expr) {
  return expr.type->kind == TypeKind::Optional && expr.type->element->is_number();
}

/// How many indices it takes to reach what is not an array.
std::size_t dimensions(const Type* type) {
  const Type* plain = plain_type(type);
  return plain->kind == TypeKind::Array && plain->form == TypeForm::Plain ? 1 + dimensions(plain->element)
                                                                          : 0;
}

}  // namespace

ExprPtr BodyChecker::pure_condition(const syntax::Expr& text, const std::string& user) {
  const Region region(*this, user);
  return condition(text);
}

ExprPtr BodyChecker::pure_duration(const syntax::Expr& text, const std::string& user) {
  const Region region(*this, user);
  return number(text);
}

ExprPtr BodyChecker::compound(const syntax::Expr& text, const Type* expected) {
  switch (text.kind) {
    case Syntax::Number:
      return typed::make_constant(types_.integer(), text.span, text.number);
    case Syntax::Boolean:
      return typed::make_constant(types_.boolean(), text.span, text.number);
    case Syntax::None:
      return typed::make_default(none_type(), text.span);
    case Syntax::Call:
      return call(text, expected);
    case Syntax::Unary:
      if (text.name.text == "!") {
        return typed::make(ExprKind::Not, types_.boolean(), text.span, {condition(text.operands[0])});
      }
      return arithmetic(Operator::Subtract, text.span, typed::make_constant(types_.integer(), text.span, 0),
                        number(text.operands[0]));
    case Syntax::Binary:
      return binary(text);
    case Syntax::Conditional:
      return conditional(text, expected);
    case Syntax::Quantifier:
      return quantifier(text);
    case Syntax::SetLiteral:
      return set_literal(text, plain_type(expected));
    case Syntax::SetFilter:
      return set_filter(text, plain_type(expected));
    case Syntax::List:
      return list_literal(text, plain_type(expected));
    case Syntax::Try:
      return try_expression(text);
    case Syntax::Range:
      reject(text.span, "expected a value, found a range", "to pick from it, write 'choose x in lo..hi'");
    default:
      reject(text.span, "expected a value, found a type");
  }
}

ExprPtr BodyChecker::operand(const syntax::Expr& text, const Type* expected) {
  ExprPtr value = to_expression(meaning(text, expected), text.span);
  if (value->type == nullptr) {
    reject(text.span, "this call gives no value");
  }
  const bool builds_initial_value = constant_floor_ && value->kind == ExprKind::Construct;
  if (!builds_initial_value) {
    require_copyable(value->type, text.span);
  }
  return value;
}

ExprPtr BodyChecker::value_as(const syntax::Expr& text, const Type* target) {
  if (text.kind != Syntax::Conditional) {
    return convert(types_, operand(text, target), target);
  }
  const Node node(*this, text.span);
  return typed::make(
      ExprKind::Choice, target, text.span,
      {condition(text.operands[0]), value_as(text.operands[1], target), value_as(text.operands[2], target)});
}

ExprPtr BodyChecker::filling(const syntax::Expr& text, const Type* target) {
  // The arrays that the value may have to fill, outermost first.
  std::vector<const Type*> levels = {target};
  while (levels.back()->kind == TypeKind::Array && levels.back()->form == TypeForm::Plain) {
    levels.push_back(levels.back()->element);
  }
  if (levels.size() == 1 || text.kind == Syntax::List) {
    return value_as(text, target);
  }
  if (text.kind == Syntax::Conditional) {
    const Node node(*this, text.span);
    return typed::make(
        ExprKind::Choice, target, text.span,
        {condition(text.operands[0]), filling(text.operands[1], target), filling(text.operands[2], target)});
  }
  ExprPtr value = operand(text, levels.back());
  while (levels.size() > 1 && dimensions(levels.back()) < dimensions(value->type)) {
    levels.pop_back();
  }
  value = convert(types_, value, levels.back());
  for (levels.pop_back(); !levels.empty(); levels.pop_back()) {
    value = typed::make(ExprKind::Fill, levels.back(), text.span, {value});
  }
  return value;
}

ExprPtr BodyChecker::inferred(const syntax::Expr& text) {
  ExprPtr value = operand(text);
  require_concrete(*value);
  if (value->type == none_type()) {
    reject(text.span, "'none' alone has no type", "declare one, such as ': ?Pod'");
  }
  require_copyable(value->type, text.span);
  return value;
}

ExprPtr BodyChecker::number(const syntax::Expr& text) {
  ExprPtr value = unwrapped(operand(text));
  if (!value->type->is_number()) {
    reject_type(*value, "a number");
  }
  return value;
}

ExprPtr BodyChecker::condition(const syntax::Expr& text) {
  return value_as(text, types_.boolean());
}

ExprPtr BodyChecker::binary(const syntax::Expr& text) {
  const std::string& symbol = text.name.text;
  if (symbol == "&&" || symbol == "||" || symbol == "implies") {
    const ExprKind kind = symbol == "&&" ? ExprKind::And : symbol == "||" ? ExprKind::Or : ExprKind::Implies;
    return typed::make(kind, types_.boolean(), text.span,
                       {condition(text.operands[0]), condition(text.operands[1])});
  }
  if (symbol == "in") {
    return membership(text);
  }
  const Operator op = operator_for(symbol);
  if (op == Operator::Equal || op == Operator::NotEqual) {
    return equality(op, text);
  }
  if (op >= Operator::Less) {
    return ordering(op, text);
  }
  const ExprPtr left = number(text.operands[0]);
  return arithmetic(op, text.span, left, number(text.operands[1]));
}

ExprPtr BodyChecker::arithmetic(Operator op, Span span, const ExprPtr& left, const ExprPtr& right) {
  const bool divides = op == Operator::Divide || op == Operator::Remainder;
  if ((divides && (left->is_symbolic || right->is_symbolic)) ||
      (op == Operator::Multiply && left->is_symbolic && right->is_symbolic)) {
    reject(span, "this is not linear in the symbolic values",
           "they may be added, subtracted, compared, and multiplied by a number that is not symbolic");
  }
  return typed::make_binary(op, types_.integer(), span, left, right);
}

ExprPtr BodyChecker::ordering(Operator op, const syntax::Expr& text) {
  const ExprPtr left = unwrapped(operand(text.operands[0]));
  if (left->type->form == TypeForm::Ordered) {
    return typed::make_binary(op, types_.boolean(), text.span, left, value_as(text.operands[1], left->type));
  }
  if (!left->type->is_number()) {
    reject(text.span, fmt::format("values of {} have no order", left->type->name),
           "compare them with == or !=");
  }
  return typed::make_binary(op, types_.boolean(), text.span, left, number(text.operands[1]));
}

ExprPtr BodyChecker::equality(Operator op, const syntax::Expr& text) {
  if (const std::optional<bool> are_same = static_equality(text.operands[0], text.operands[1])) {
    return typed::make_constant(types_.boolean(), text.span, *are_same == (op == Operator::Equal) ? 1 : 0);
  }
  auto [left, right] = operand_pair(text.operands[0], text.operands[1], nullptr);
  const bool has_plain_number = left->type->is_number() || right->type->is_number();
  const auto is_numeric = [](const typed::Expr& side) {
    return side.type->is_number() || is_optional_number(side);
  };
  if (!(has_plain_number && is_numeric(*left) && is_numeric(*right)) ||
      are_kept_apart(left->type, right->type)) {
    const Type* common = common_type(types_, left->type, right->type);
    if (common == nullptr) {
      reject(text.span, fmt::format("cannot compare {} with {}", left->type->name, right->type->name));
    }
    left = convert(types_, left, common);
    right = convert(types_, right, common);
  }
  return typed::make_binary(op, types_.boolean(), text.span, left, right);
}

ExprPtr BodyChecker::conditional(const syntax::Expr& text, const Type* expected) {
  const ExprPtr test = condition(text.operands[0]);
  auto [if_true, if_false] = operand_pair(text.operands[1], text.operands[2], expected);
  if (if_true->is_symbolic || if_false->is_symbolic) {
    for (ExprPtr* arm : {&if_true, &if_false}) {
      *arm = (*arm)->is_symbolic ? *arm : convert(types_, *arm, types_.integer());
    }
    return typed::make({.kind = ExprKind::Choice,
                        .type = types_.integer(),
                        .span = text.span,
                        .operands = {test, if_true, if_false},
                        .is_symbolic = true});
  }
  const Type* common =
      common_type(types_, narrowest_type(types_, *if_true), narrowest_type(types_, *if_false));
  if (common == nullptr || are_kept_apart(if_true->type, if_false->type)) {
    reject_type(*if_false, fmt::format("{}, like the other branch", if_true->type->name));
  }
  if (common->is_number()) {
    common = common_type(types_, if_true->type, if_false->type);
  }
  return typed::make(ExprKind::Choice, common, text.span,
                     {test, convert(types_, if_true, common), convert(types_, if_false, common)});
}

std::pair<ExprPtr, ExprPtr> BodyChecker::operand_pair(const syntax::Expr& left, const syntax::Expr& right,
                                                      const Type* expected) {
  const bool right_first = needs_expected_type(left) &&
                           (!needs_expected_type(right) || left.operands.empty()) &&
                           right.kind != Syntax::None;
  const ExprPtr first = operand(right_first ? right : left, expected);
  const syntax::Expr& other = right_first ? left : right;
  // The range that one literal happens to span is no limit on the other.
  const bool is_guess = needs_expected_type(left) && needs_expected_type(right) && !other.operands.empty() &&
                        first->type->kind == TypeKind::Set && first->type->key->is_number();
  const ExprPtr second = operand(other, first->type == none_type() || is_guess ? expected : first->type);
  return right_first ? std::pair(second, first) : std::pair(first, second);
}

bool BodyChecker::needs_expected_type(const syntax::Expr& text) {
  switch (text.kind) {
    case Syntax::SetLiteral:
    case Syntax::SetFilter:
    case Syntax::List:
      return true;
    case Syntax::Name:
      return find_local(text.name.text) == nullptr && resolver_.find(scope_, text.name.text) == nullptr;
    case Syntax::Call:
      return !names_builtin(text.operands[0]) && needs_expected_type(text.operands[0]);
    case Syntax::Conditional:
      return needs_expected_type(text.operands[1]) && needs_expected_type(text.operands[2]);
    default:
      return false;
  }
}

}  // namespace trawl::check
