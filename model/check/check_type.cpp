#include <fmt/format.h>

#include "model/base/limits.h"
#include "model/check/body_checker.h"

namespace trawl::check {

using Syntax = syntax::ExprKind;

bool may_be_type(const Symbol* symbol) {
  using syntax::DeclKind;
  if (symbol == nullptr || symbol->owner != nullptr) {
    return false;
  }
  if (symbol->declaration == nullptr) {
    return symbol->imported != nullptr || symbol->parameter != nullptr;
  }
  const DeclKind kind = symbol->declaration->kind;
  return kind != DeclKind::Var && kind != DeclKind::Const && kind != DeclKind::Function &&
         kind != DeclKind::Fault && kind != DeclKind::Symbolic;
}

const Type* within_limits(const Type* type, Span span) {
  if (type->bits > model::limits::value_bits) {
    reject(span, fmt::format("a value of this type takes more than the limit of {} bits",
                             model::limits::value_bits));
  }
  if (type->depth > model::limits::nesting) {
    reject(span, fmt::format("this type is nested more than {} levels deep", model::limits::nesting));
  }
  return type;
}

void require_copyable(const Type* type, Span span) {
  if (type->has_timer) {
    reject(span, "timers cannot be compared, copied or held in locals",
           "use .stopped, .running or .expired, and .start(…) or .stop()");
  }
}

void require_key(const Type* type, Span span) {
  if (!type->is_countable()) {
    reject(span, fmt::format("expected bool, a range, an enum or a symmetric type, found {}", type->name));
  }
  if (type->count() > model::limits::keys) {
    reject(span, fmt::format("{} has more than the limit of {} values", type->name, model::limits::keys));
  }
}

const Type* BodyChecker::type(const syntax::Expr& text) {
  return type_or_handle(text).type;
}

const Type* BodyChecker::copyable_type(const syntax::Expr& text) {
  const Type* result = type(text);
  require_copyable(result, text.span);
  return result;
}

Meaning BodyChecker::type_or_handle(const syntax::Expr& text) {
  const Resolver::Nested nested(resolver_, text.span);
  if (text.kind >= Syntax::OptionalType) {
    return {.kind = MeaningKind::Type, .type = within_limits(container_type(text), text.span)};
  }
  if (text.kind == Syntax::Range) {
    const std::int64_t lo = constant(text.operands[0], types_.integer())->value;
    const std::int64_t hi = constant(text.operands[1], types_.integer())->value;
    if (lo > hi) {
      reject(text.span, fmt::format("the range {}..{} is empty, so it cannot be a type", lo, hi));
    }
    return {.kind = MeaningKind::Type, .type = types_.range(lo, hi)};
  }
  // A value does not hide a built-in type, so `var timer: timer` means what it says.
  const std::string& name = text.name.text;
  if (text.kind == Syntax::Name && (name == "timer" || name == "int" || name == "bool") &&
      !may_be_type(resolver_.find(scope_, name))) {
    const Type* builtin = name == "timer" ? types_.timer()
                          : name == "int" ? types_.integer()
                                          : types_.boolean();
    return {.kind = MeaningKind::Type, .type = builtin};
  }
  Meaning named = meaning(text);
  if (named.kind == MeaningKind::Scope && !named.value) {
    const typed::Component* component = named.scope->component;
    if (component != nullptr && component->index != nullptr) {
      return {.kind = MeaningKind::Type, .type = component->index->type, .handle = component};
    }
  }
  if (named.kind != MeaningKind::Type) {
    const bool is_number =
        named.kind == MeaningKind::Value && named.value->type != nullptr && named.value->type->is_number();
    reject(text.span, fmt::format("expected a type, found {}", describe(named)),
           is_number ? fmt::format("a range is written 0..{}", text.span.excerpt()) : "");
  }
  return named;
}

const Type* BodyChecker::container_type(const syntax::Expr& text) {
  const syntax::Expr& first = text.operands.front();
  const syntax::Expr& last = text.operands.back();
  const auto capacity = [&] { return constant_within(last, 0, model::limits::keys, "a capacity"); };
  switch (text.kind) {
    case Syntax::OptionalType: {
      const Type* element = copyable_type(first);
      if (element->kind == TypeKind::Optional) {
        reject(text.span, fmt::format("{} is already optional", element->name));
      }
      return types_.optional(element);
    }
    case Syntax::ArrayType: {
      const Type* key = key_type(first);
      return types_.array(key, type(last));
    }
    case Syntax::SetType:
      return types_.set(key_type(first));
    case Syntax::QueueType: {
      const Type* element = copyable_type(first);
      return types_.queue(element, static_cast<std::size_t>(capacity()));
    }
    case Syntax::BagType: {
      const Type* key = key_type(first);
      return types_.bag(key, capacity());
    }
    default: {
      const Type* value = copyable_type(first);
      const Type* error = type(last);
      if (error->tag() == nullptr || error == value || error == value->element) {
        reject(last.span, fmt::format("expected an enum of errors, found {}", error->name));
      }
      return types_.fallible(value, error);
    }
  }
}

const Type* BodyChecker::key_type(const syntax::Expr& text) {
  const Type* key = type(text);
  require_key(key, text.span);
  return key;
}

std::vector<const typed::Local*> BodyChecker::countable_parameters(
    const std::vector<syntax::Parameter>& parameters) {
  std::vector<const typed::Local*> locals;
  for (const syntax::Parameter& parameter : parameters) {
    if (parameter.default_value) {
      reject(parameter.default_value->span, "only the parameters of functions and modules have defaults");
    }
    const Meaning declared = type_or_handle(parameter.type);
    require_key(declared.type->kind == TypeKind::Optional ? declared.type->element : declared.type,
                parameter.type.span);
    locals.push_back(new_local({parameter.name.text, declared.type, false, declared.handle}));
  }
  // Declared last, so that a parameter does not hide a type from those after it.
  for (std::size_t position = 0; position < locals.size(); ++position) {
    locals[position] = declare(parameters[position].name, *locals[position]);
  }
  return locals;
}

}  // namespace trawl::check
