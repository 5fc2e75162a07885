#include "model/check/conversions.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/limits.h"
#include "model/check/errors.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::ExprKind;

ExprPtr make_record(const Type* type, std::size_t field, const ExprPtr& value) {
  return typed::make({.kind = ExprKind::Construct,
                      .type = type,
                      .span = value->span,
                      .operands = {value},
                      .positions = {type->fields[field].offset}});
}

const Type* without_optional(const Type* type) {
  return type->kind == TypeKind::Optional ? type->element : type;
}

bool are_sets_of_numbers(const Type* left, const Type* right) {
  return left->kind == TypeKind::Set && right->kind == TypeKind::Set && left->key->is_number() &&
         right->key->is_number() && !are_kept_apart(left->key, right->key);
}

/// Whether both are arrays with the same keys, at every depth, and with numbers in their cells.
bool are_tables_of_numbers(const Type* left, const Type* right) {
  const auto is_array = [](const Type* type) {
    return type->kind == TypeKind::Array && type->form == TypeForm::Plain;
  };
  return is_array(left) && is_array(right) && left->key == right->key &&
         !are_kept_apart(left->element, right->element) &&
         ((left->element->is_number() && right->element->is_number()) ||
          are_tables_of_numbers(left->element, right->element));
}

/// Null when there is no conversion.
ExprPtr try_convert(model::TypeTable& types, const ExprPtr& expr, const Type* target) {
  const Type* source = expr->type;
  if (source == target) {
    return expr;
  }
  if (are_kept_apart(source, target)) {
    return nullptr;
  }
  if (target->form == TypeForm::Fallible) {
    const std::size_t field = source == target->fields.front().type->element ? 0 : 1;
    const ExprPtr value = try_convert(types, expr, target->fields[field].type);
    return value ? make_record(target, field, value) : nullptr;
  }
  if (source == none_type()) {
    return target->kind == TypeKind::Optional ? typed::make_default(target, expr->span) : nullptr;
  }
  if (are_sets_of_numbers(source, target) || are_tables_of_numbers(source, target)) {
    return typed::make(ExprKind::Narrow, target, expr->span, {expr});
  }
  const bool both_optional = source->kind == TypeKind::Optional && target->kind == TypeKind::Optional;
  const bool both_numbers = without_optional(source)->is_number() && without_optional(target)->is_number();
  if (both_optional || (source->is_number() && target->is_number())) {
    return both_numbers ? typed::make(ExprKind::Narrow, target, expr->span, {expr}) : nullptr;
  }
  if (target->kind == TypeKind::Optional) {
    const ExprPtr value = try_convert(types, expr, target->element);
    return value ? typed::make(ExprKind::Wrap, target, expr->span, {value}) : nullptr;
  }
  return source->kind == TypeKind::Optional ? try_convert(types, typed::make_unwrap(expr), target) : nullptr;
}

/// `error` as the one member of the enum `type` that carries it; null if there is no such member.
ExprPtr carried(const ExprPtr& error, const Type* type) {
  const auto carries_error = [&](const model::Field& member) {
    return member.type->fields.size() == 1 && member.type->fields.front().type == error->type;
  };
  if (type->form != TypeForm::Tagged || std::ranges::count_if(type->fields, carries_error) != 1) {
    return nullptr;
  }
  const auto member = std::ranges::find_if(type->fields, carries_error);
  return make_member(type, static_cast<std::size_t>(member - type->fields.begin()) - 1,
                     make_record(member->type, 0, error), error->span);
}

std::string conversion_hint(const Type* source, const Type* target) {
  if (source == none_type()) {
    return fmt::format("only an optional, such as ?{}, can be none", target->name);
  }
  if (source->form == TypeForm::Fallible) {
    return "handle the error with 'try', or with 'let … else'";
  }
  if (target->kind == TypeKind::Symmetric && source->is_number()) {
    return "identities have no literals: get one from 'choose', 'fresh' or a parameter";
  }
  if (target->kind == TypeKind::Array && target->element == source) {
    return "one value fills an array only in an initialiser or a struct literal";
  }
  return target->kind == TypeKind::Bool && source->is_number() ? "compare it with something" : "";
}

}  // namespace

const Type* none_type() {
  static const Type none{.kind = TypeKind::Struct, .name = "none"};
  return &none;
}

ExprPtr convert(model::TypeTable& types, const ExprPtr& expr, const Type* target) {
  require_concrete(*expr);
  ExprPtr converted = try_convert(types, expr, target);
  if (!converted) {
    reject_type(*expr, target->name, conversion_hint(expr->type, target));
  }
  return converted;
}

bool is_convertible(model::TypeTable& types, const Type* source, const Type* target) {
  return try_convert(types, typed::make_default(source, {}), target) != nullptr;
}

bool are_kept_apart(const Type* left, const Type* right) {
  left = without_optional(left);
  right = without_optional(right);
  return left != right && left->is_distinct && right->is_distinct;
}

ExprPtr convert_error(model::TypeTable& types, const ExprPtr& error, const Type* result) {
  std::vector<const Type*> enums = {without_optional(result)};
  if (result->form == TypeForm::Fallible) {
    enums = {result->fields.front().type->element, without_optional(result->fields.back().type)};
  }
  for (const Type* type : enums) {
    if (const ExprPtr member = type == error->type ? error : carried(error, type)) {
      return try_convert(types, member, result);
    }
  }
  return nullptr;
}

ExprPtr convert_result(model::TypeTable& types, const ExprPtr& expr, const Type* result) {
  const Type* given = without_optional(expr->type);
  const ExprPtr error = given->tag() != nullptr && given != plain_type(result)
                            ? convert_error(types, unwrapped(expr), result)
                            : nullptr;
  return error ? error : convert(types, expr, result);
}

ExprPtr unwrapped(const ExprPtr& expr) {
  return expr->type->kind == TypeKind::Optional ? typed::make_unwrap(expr) : expr;
}

const Type* common_type(model::TypeTable& types, const Type* left, const Type* right) {
  if (left == right) {
    return left;
  }
  if (left == none_type() || right == none_type()) {
    return types.optional(without_optional(left == none_type() ? right : left));
  }
  if (left->kind == TypeKind::Optional || right->kind == TypeKind::Optional) {
    const Type* element = common_type(types, without_optional(left), without_optional(right));
    return element == nullptr ? nullptr : types.optional(element);
  }
  if (are_sets_of_numbers(left, right)) {
    const Type* key = common_type(types, left->key, right->key);
    return key->count() <= model::limits::keys ? types.set(key) : nullptr;
  }
  if (are_tables_of_numbers(left, right)) {
    const Type* table = types.array(left->key, common_type(types, left->element, right->element));
    return table->bits <= model::limits::value_bits ? table : nullptr;
  }
  if (!left->is_number() || !right->is_number() || are_kept_apart(left, right)) {
    return nullptr;
  }
  if (left->kind == TypeKind::Int || right->kind == TypeKind::Int) {
    return types.integer();
  }
  return types.range(std::min(left->lo, right->lo), std::max(left->hi, right->hi));
}

const Type* narrowest_type(model::TypeTable& types, const typed::Expr& expr) {
  if (!expr.type->is_number()) {
    return expr.type;
  }
  if (expr.kind == ExprKind::Constant) {
    return types.range(expr.value, expr.value);
  }
  const bool adds = expr.op == typed::Operator::Add;
  if (expr.kind != ExprKind::Binary || (!adds && expr.op != typed::Operator::Subtract)) {
    return expr.type;
  }
  const Type* left = narrowest_type(types, *expr.operands[0]);
  const Type* right = narrowest_type(types, *expr.operands[1]);
  std::int64_t lo = 0;
  std::int64_t hi = 0;
  const bool overflows = adds ? __builtin_add_overflow(left->lo, right->lo, &lo) ||
                                    __builtin_add_overflow(left->hi, right->hi, &hi)
                              : __builtin_sub_overflow(left->lo, right->hi, &lo) ||
                                    __builtin_sub_overflow(left->hi, right->lo, &hi);
  return overflows ? expr.type : types.range(lo, hi);
}

const Type* plain_type(const Type* expected) {
  if (expected == nullptr) {
    return nullptr;
  }
  return without_optional(expected->form == TypeForm::Fallible ? expected->fields.back().type : expected);
}

ExprPtr make_member(const Type* type, std::size_t member, const ExprPtr& payload, Span span) {
  ExprPtr tag = typed::make_constant(type->tag(), span, static_cast<std::int64_t>(member));
  if (type->form != TypeForm::Tagged) {
    return tag;
  }
  typed::Expr value{
      .kind = ExprKind::Construct, .type = type, .span = span, .operands = {tag}, .positions = {0}};
  if (payload) {
    value.operands.push_back(payload);
    value.positions.push_back(type->fields[member + 1].offset);
  }
  return typed::make(std::move(value));
}

void require_concrete(const typed::Expr& expr) {
  if (expr.is_symbolic) {
    reject(expr.span, "a symbolic number cannot be stored, bound, passed or used as an index",
           "symbolic values may appear in conditions, durations, 'assume' and properties");
  }
}

void reject_type(const typed::Expr& found, const std::string& expected, std::string hint) {
  reject(found.span, fmt::format("expected {}, found {}", expected, found.type->name), std::move(hint));
}

}  // namespace trawl::check
