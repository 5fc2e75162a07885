// Components, types and functions as arguments, of modules and of generic functions.
#include <fmt/format.h>

#include <algorithm>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"

namespace trawl::check {
namespace {

bool is_path(const syntax::Expr& text) {
  return text.kind == syntax::ExprKind::Name ||
         (text.kind == syntax::ExprKind::Member && is_path(text.operands.front()));
}

std::string describe_signature(const std::vector<const typed::Local*>& parameters, const Type* result) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const typed::Local* parameter : parameters) {
    parts.push_back(
        fmt::format("{}{}: {}", parameter->is_mutable ? "var " : "", parameter->name,
                    parameter->handle != nullptr ? parameter->handle->name : parameter->type->name));
  }
  return fmt::format("fn({}){}", fmt::join(parts, ", "), result == nullptr ? "" : " -> " + result->name);
}

}  // namespace

std::string static_kind(const syntax::Parameter& parameter) {
  const std::string& word = parameter.type.name.text;
  const bool is_kind = word == "type" || word == "fn" || word == "component";
  return parameter.type.kind == syntax::ExprKind::Name && is_kind ? word : "";
}

bool BodyChecker::is_static(const syntax::Parameter& parameter) {
  const std::string kind = static_kind(parameter);
  return parameter.has_signature || (!kind.empty() && !may_be_type(resolver_.find(scope_, kind)));
}

Meaning BodyChecker::static_argument(const syntax::Parameter& parameter, const syntax::Expr& text) {
  const std::string kind = static_kind(parameter);
  Meaning given = kind == "type"                        ? type_or_handle(text)
                  : text.kind == syntax::ExprKind::None ? Meaning{.kind = MeaningKind::Absent}
                                                        : meaning(text);
  const bool may_be_absent =
      parameter.default_value && parameter.default_value->kind == syntax::ExprKind::None;
  const MeaningKind wanted = kind == "fn" ? MeaningKind::Function : MeaningKind::Scope;
  if (kind != "type" && given.kind != wanted && !(given.kind == MeaningKind::Absent && may_be_absent)) {
    reject(text.span, fmt::format("expected a {} for '{}', found {}", kind == "fn" ? "function" : kind,
                                  parameter.name.text, describe(given)));
  }
  if (!text.span.in_library()) {
    given.argument = {parameter.name.text, text.span};
  }
  return given;
}

void BodyChecker::require_signature(const syntax::Parameter& parameter, const Meaning& given, Span argument) {
  if (!parameter.has_signature || given.kind != MeaningKind::Function || given.routine->is_generic) {
    return;
  }
  std::vector<const typed::Local*> passed;
  for (const syntax::Parameter& each : parameter.parameters) {
    const Meaning declared = type_or_handle(each.type);
    passed.push_back(new_local({each.name.text, declared.type, each.is_changeable, declared.handle}));
  }
  const Type* result = parameter.result ? type(*parameter.result) : nullptr;

  const typed::Function& function = *given.routine->function;
  const std::size_t first = given.value ? 1 : 0;
  const std::vector taken(function.parameters.begin() + static_cast<std::ptrdiff_t>(first),
                          function.parameters.end());
  bool fits =
      passed.size() <= taken.size() &&
      (result == nullptr || (function.result != nullptr && is_convertible(types_, function.result, result)));
  for (std::size_t position = 0; fits && position < taken.size(); ++position) {
    fits = position >= passed.size()
               ? given.routine->defaults[first + position] != nullptr
               : is_convertible(types_, passed[position]->type, taken[position]->type) &&
                     (passed[position]->is_mutable || !taken[position]->is_mutable);
  }
  if (!fits) {
    const syntax::Name blamed =
        given.argument.span.source != nullptr ? given.argument : syntax::Name{parameter.name.text, argument};
    reject(blamed.span, fmt::format("expected {} for '{}'", describe_signature(passed, result), blamed.text),
           fmt::format("'{}' is {}", function.name, describe_signature(taken, function.result)));
  }
}

Routine& BodyChecker::specialise(Routine& generic, const syntax::Expr& call,
                                 const std::vector<std::size_t>& positions) {
  const std::vector<syntax::Parameter>& written = generic.declaration->parameters;
  BodyChecker callee(resolver_, *generic.scope);
  std::map<const syntax::Parameter*, Meaning> bindings;
  for (std::size_t position = 0; position < written.size(); ++position) {
    const syntax::Parameter& parameter = written[position];
    if (!callee.is_static(parameter)) {
      continue;
    }
    if (parameter.is_changeable) {
      reject(parameter.name.span, "only a parameter that takes a value can be 'var'");
    }
    const auto argument =
        static_cast<std::size_t>(std::ranges::find(positions, position) - positions.begin());
    const bool is_given = argument < positions.size();
    const syntax::Expr& text = is_given ? call.operands[argument + 1] : *parameter.default_value;
    const Meaning& given = bindings[&parameter] =
        (is_given ? *this : callee).static_argument(parameter, text);
    if (is_given) {
      resolver_.indexer().use_parameter(call.labels[argument].span, parameter);
    }
    if (given.value) {
      reject(text.span, fmt::format("'{}' cannot take what belongs to one instance", parameter.name.text),
             "pass the instance's index as a value, with the component as its type");
    }
    callee.locals_.push_back({.name = parameter.name, .binding = &given, .parameter = &parameter});
  }
  return resolver_.specialised(generic, std::move(bindings), call.span);
}

void BodyChecker::declare_bindings(const Routine& routine) {
  for (const auto& [parameter, given] : routine.bindings) {
    locals_.push_back({.name = parameter->name, .binding = &given, .parameter = parameter});
    resolver_.indexer().use_parameter(parameter->name.span, *parameter);
  }
}

bool BodyChecker::names_static_parameter(const syntax::Expr& path) {
  const Symbol* symbol = nullptr;
  if (path.kind == syntax::ExprKind::Member) {
    Scope* owner = uncounted_meaning(path.operands.front()).scope;
    symbol = owner == nullptr ? nullptr : resolver_.find_member(*owner, path.name.text);
  } else if (const NamedLocal* local = find_local(path.name.text)) {
    return local->binding != nullptr;
  } else {
    symbol = resolver_.find(scope_, path.name.text);
  }
  return symbol != nullptr && symbol->parameter != nullptr && !static_kind(*symbol->parameter).empty();
}

Meaning BodyChecker::uncounted_meaning(const syntax::Expr& path) {
  const std::size_t size = size_;
  Meaning result = meaning(path);
  size_ = size;
  return result;
}

std::optional<bool> BodyChecker::static_equality(const syntax::Expr& left, const syntax::Expr& right) {
  if (left.kind == syntax::ExprKind::None && is_path(right)) {
    return static_equality(right, left);
  }
  if (right.kind == syntax::ExprKind::None && is_path(left) && names_static_parameter(left)) {
    const MeaningKind kind = meaning(left).kind;
    return kind == MeaningKind::Type ? std::nullopt : std::optional(kind == MeaningKind::Absent);
  }
  if (!is_path(left) || !is_path(right) || needs_expected_type(left) || needs_expected_type(right)) {
    return std::nullopt;
  }
  const Meaning first = uncounted_meaning(left);
  const Meaning second = uncounted_meaning(right);
  if (first.kind == MeaningKind::Type && second.kind == MeaningKind::Type) {
    return first.type == second.type;
  }
  const auto is_component = [](const Meaning& side) {
    return side.kind == MeaningKind::Scope || side.kind == MeaningKind::Absent;
  };
  if (is_component(first) && is_component(second)) {
    return first.scope == second.scope;
  }
  return std::nullopt;
}

}  // namespace trawl::check
