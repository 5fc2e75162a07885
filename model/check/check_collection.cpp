// Domains, quantifiers, and the literals of sets and arrays.
#include <fmt/format.h>

#include "model/base/limits.h"
#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::Domain;
using typed::DomainKind;
using typed::ExprKind;
using Syntax = syntax::ExprKind;

typed::Quantifier quantifier_for(const std::string& word) {
  if (word == "all" || word == "any") {
    return word == "all" ? typed::Quantifier::All : typed::Quantifier::Any;
  }
  return word == "count" ? typed::Quantifier::Count : typed::Quantifier::Sum;
}

/// The smallest type that the text shows every element of the domain to have.
const Type* element_bounds(model::TypeTable& types, const Domain& domain) {
  const bool is_container = domain.kind == DomainKind::Members || domain.kind == DomainKind::Values;
  if (is_container || domain.element->is_distinct || domain.operands.empty() ||
      !domain.element->is_number()) {
    return domain.element;
  }
  const Type* bounds = narrowest_type(types, *domain.operands.front());
  for (const ExprPtr& operand : domain.operands) {
    bounds = common_type(types, bounds, narrowest_type(types, *operand));
    if (bounds == nullptr) {
      reject_type(*operand, "a number of the same type as those before it");
    }
  }
  return bounds;
}

}  // namespace

Domain BodyChecker::domain(const syntax::Expr& text, const Type* expected_element) {
  if (text.kind == Syntax::Range) {
    return {DomainKind::Interval, types_.integer(), {number(text.operands[0]), number(text.operands[1])}};
  }
  if (text.kind == Syntax::SetLiteral) {
    return listed_domain(text, expected_element);
  }
  Meaning named = meaning(text);
  if (named.kind == MeaningKind::Type || named.kind == MeaningKind::Scope) {
    named = type_or_handle(text);
    const Type* type = named.type;
    if (!type->is_countable()) {
      reject(text.span, fmt::format("cannot range over {}", type->name),
             "a domain is bool, a range, an enum, a symmetric type or a set");
    }
    return {
        DomainKind::Interval,
        type,
        {typed::make_constant(type, text.span, type->lo), typed::make_constant(type, text.span, type->hi)},
        named.handle};
  }
  const ExprPtr value = to_expression(named, text.span);
  if (value->type == nullptr) {
    reject(text.span, "this call gives no value");
  }
  const ExprPtr members = unwrapped(value);
  const Type* cell = members->type->element;
  if (members->type->kind == TypeKind::Queue) {
    return {DomainKind::Values, cell, {members}};
  }
  if (cell != nullptr && cell->kind == TypeKind::Optional) {
    return {DomainKind::Values, cell->element, {members}};
  }
  if (members->type->kind != TypeKind::Set && members->type->form != TypeForm::Bag) {
    reject_type(*members, "a type, a range, a set, a queue or an array of optionals");
  }
  return {DomainKind::Members, members->type->key, {members}};
}

Domain BodyChecker::listed_domain(const syntax::Expr& text, const Type* expected_element) {
  Domain listed{DomainKind::Listed, plain_type(expected_element)};
  for (const syntax::Expr& element_text : text.operands) {
    const ExprPtr element = unwrapped(operand(element_text, listed.element));
    const Type* type = element->type->is_number() ? types_.integer() : element->type;
    if (listed.operands.empty()) {
      listed.element = type;
    }
    if (!type->is_countable() && !type->is_number()) {
      reject_type(*element, "bool, a number, an enum or an identity");
    }
    if (type != listed.element) {
      reject_type(*element, listed.element->name + ", like the first element");
    }
    listed.operands.push_back(element);
  }
  listed.element = listed.element == nullptr ? types_.integer() : listed.element;
  return listed;
}

typed::Binder BodyChecker::binder(const syntax::Name& name, const syntax::Expr& domain_text) {
  Domain values = domain(domain_text);
  for (const ExprPtr& operand : values.operands) {
    require_concrete(*operand);
  }
  const Type* element = element_bounds(types_, values);
  const typed::Local* local = declare(name, {.type = element, .handle = values.handle});
  return {local, std::move(values)};
}

ExprPtr BodyChecker::membership(const syntax::Expr& text) {
  ExprPtr key;
  Domain values;
  if (needs_expected_type(text.operands[0])) {
    values = domain(text.operands[1]);
    key = unwrapped(operand(text.operands[0], values.element));
  } else {
    key = unwrapped(operand(text.operands[0]));
    values = domain(text.operands[1], key->type);
  }
  if (values.kind == DomainKind::Values) {
    reject_type(*values.operands.front(), "a type, a range or a set", "write any(x in …: x == …)");
  }
  const bool are_numbers = key->type->is_number() && values.element->is_number();
  if (key->type != values.element && (!are_numbers || are_kept_apart(key->type, values.element))) {
    reject_type(*key, values.element->name);
  }
  if (values.kind == DomainKind::Members) {
    require_concrete(*key);
  }
  return typed::make({.kind = ExprKind::Contains,
                      .type = types_.boolean(),
                      .span = text.span,
                      .operands = {key},
                      .binders = {{nullptr, std::move(values)}}});
}

ExprPtr BodyChecker::quantifier(const syntax::Expr& text) {
  const Region region(*this, "a quantifier");
  typed::Expr result{
      .kind = ExprKind::Quantifier, .span = text.span, .quantifier = quantifier_for(text.name.text)};
  for (std::size_t position = 0; position < text.labels.size(); ++position) {
    result.binders.push_back(binder(text.labels[position], text.operands[position]));
  }
  const bool sums = result.quantifier == typed::Quantifier::Sum;
  const ExprPtr body = sums ? number(text.operands.back()) : condition(text.operands.back());
  result.type = sums || result.quantifier == typed::Quantifier::Count ? types_.integer() : types_.boolean();
  result.is_symbolic = body->is_symbolic;
  result.operands = {body};
  return typed::make(std::move(result));
}

const Type* BodyChecker::set_over(const Type* key, Span span) {
  if (!key->is_countable() || key->count() > model::limits::keys) {
    reject(span, "cannot tell what type of set this is", "give it one: let s: set[0..9] = …");
  }
  return types_.set(key);
}

ExprPtr BodyChecker::set_literal(const syntax::Expr& text, const Type* expected) {
  std::vector<ExprPtr> elements;
  if (expected != nullptr && expected->form == TypeForm::Bag && text.operands.empty()) {
    return typed::make_default(expected, text.span);
  }
  if (expected != nullptr && expected->kind == TypeKind::Set) {
    for (const syntax::Expr& element : text.operands) {
      elements.push_back(value_as(element, expected->key));
    }
    return typed::make(ExprKind::SetOf, expected, text.span, std::move(elements));
  }
  if (expected != nullptr && text.operands.empty()) {
    reject(text.span, fmt::format("expected {}, found a set", expected->name));
  }
  const Domain listed = listed_domain(text, nullptr);
  const Type* type = set_over(element_bounds(types_, listed), text.span);
  for (const ExprPtr& element : listed.operands) {
    elements.push_back(convert(types_, element, type->key));
  }
  return typed::make(ExprKind::SetOf, type, text.span, std::move(elements));
}

ExprPtr BodyChecker::set_filter(const syntax::Expr& text, const Type* expected) {
  const Region region(*this, "a quantifier");
  const Span span = text.span;
  typed::Binder each = binder(text.labels.front(), text.operands[0]);
  const bool is_given = expected != nullptr && expected->kind == TypeKind::Set;
  const Type* type = is_given ? expected : set_over(each.local->type, span);
  const ExprPtr members = typed::make_local(new_local({.type = type, .is_mutable = true}), span);
  const ExprPtr element = convert(types_, typed::make_local(each.local, span), type->key);
  const typed::Stmt add =
      typed::make_evaluate(typed::make_modify(typed::Method::Add, span, {members, element}));
  typed::Block statements = {typed::make_let(members->local, typed::make_default(type, span))};
  statements.push_back({.kind = typed::StmtKind::For,
                        .span = span,
                        .blocks = {{typed::make_if(condition(text.operands[1]), {add})}},
                        .binder = std::move(each)});
  return typed::make_sequence(std::move(statements), members, span, false);
}

ExprPtr BodyChecker::list_literal(const syntax::Expr& text, const Type* expected) {
  const std::size_t length = text.operands.size();
  typed::Expr list{.kind = ExprKind::Construct, .type = expected, .span = text.span};
  if (expected == nullptr && length > 0) {
    const Type* cell = inferred(text.operands.front())->type;
    const Type* key = types_.range(0, static_cast<std::int64_t>(length) - 1);
    list.type = within_limits(types_.array(key, cell->is_number() ? types_.integer() : cell), text.span);
  }
  const Type* type = list.type;
  if (type == nullptr || type->form == TypeForm::Bag ||
      (type->kind != TypeKind::Array && type->kind != TypeKind::Queue)) {
    reject(text.span, fmt::format("expected {}, found a list", type == nullptr ? "a value" : type->name));
  }
  std::size_t first_cell = 0;
  if (type->kind == TypeKind::Queue) {
    if (length > type->capacity) {
      reject(text.span, fmt::format("{} has no room for {} values", type->name, length));
    }
    const Type* counter = types_.range(0, static_cast<std::int64_t>(type->capacity));
    list.operands.push_back(typed::make_constant(counter, text.span, static_cast<std::int64_t>(length)));
    list.positions.push_back(0);
    first_cell = type->length_bits();
  } else if (type->key->kind == TypeKind::Symmetric) {
    reject(text.span,
           fmt::format("a list cannot give the cells of {}: identities have no order", type->name));
  } else if (length != type->key->count()) {
    reject(text.span,
           fmt::format("expected {} values for {}, found {}", type->key->count(), type->name, length));
  }
  for (std::size_t cell = 0; cell < length; ++cell) {
    list.operands.push_back(filling(text.operands[cell], type->element));
    list.positions.push_back(first_cell + cell * type->element->bits);
  }
  return typed::make(std::move(list));
}

}  // namespace trawl::check
