// The meaning of each kind of declaration.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/base/limits.h"
#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/check/resolver.h"
#include "model/types/format.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using model::BoundKind;
using syntax::Decl;
using syntax::DeclKind;

Meaning type_meaning(const Type* type) {
  return {.kind = MeaningKind::Type, .type = type};
}

Span origin_of(const Symbol& symbol) {
  return symbol.name.span.in_library() ? symbol.scope->origin : symbol.declaration->span;
}

void write_constant(model::Bits& bits, std::size_t offset, const typed::Expr& constant) {
  const Type& type = *constant.type;
  if (type.is_scalar) {
    const auto code = static_cast<model::Word>(constant.value) - static_cast<model::Word>(type.bias());
    model::write_bits(bits.data(), offset, type.bits, code);
  } else if (!constant.bits.empty()) {
    model::copy_bits(bits.data(), offset, constant.bits.data(), 0, type.bits);
  }
}

bool same_signature(const typed::Function& left, const typed::Function& right) {
  const auto shape = [](const typed::Local* parameter) {
    return std::pair(parameter->type, parameter->is_mutable);
  };
  return left.result == right.result &&
         std::ranges::equal(left.parameters, right.parameters, {}, shape, shape);
}

bool same_binding(const Meaning& left, const Meaning& right) {
  return left.scope == right.scope && left.type == right.type && left.handle == right.handle &&
         left.routine == right.routine;
}

}  // namespace

Meaning Resolver::define(Symbol& symbol) {
  if (symbol.imported != nullptr) {
    return resolve(*symbol.imported, symbol.name.span);
  }
  if (symbol.owner != nullptr) {
    const Type* type = resolve(*symbol.owner, symbol.name.span).type;
    return *find_enum_member(type, symbol.name.text);
  }
  if (symbol.parameter != nullptr) {
    return define_parameter(symbol);
  }
  const Decl& decl = *symbol.declaration;
  switch (decl.kind) {
    case DeclKind::Const:
      return define_constant(
          symbol, decl.type ? BodyChecker(*this, *symbol.scope).copyable_type(*decl.type) : nullptr,
          *decl.value, *symbol.scope);
    case DeclKind::TypeAlias:
      return decl.is_distinct ? define_distinct(symbol)
                              : BodyChecker(*this, *symbol.scope).type_or_handle(*decl.type);
    case DeclKind::Enum:
      return define_enum(symbol);
    case DeclKind::Symmetric:
    case DeclKind::Ordered:
      return define_identities(symbol);
    case DeclKind::Struct:
      return type_meaning(define_struct(*symbol.scope, symbol.scope->qualify(decl.name.text), decl.parameters,
                                        decl.name.span));
    case DeclKind::Var:
      return define_variable(symbol);
    case DeclKind::Fault:
      return define_fault(symbol);
    case DeclKind::Symbolic:
      return define_symbolic(symbol);
    case DeclKind::Component:
      return define_component(symbol);
    case DeclKind::Instance:
      return define_instance(symbol);
    case DeclKind::Alias:
      return define_alias(symbol);
    case DeclKind::Module:
      return {.kind = MeaningKind::Module, .module = &symbol};
    default:
      return define_function(symbol);
  }
}

bool Resolver::is_settable(const Symbol& symbol) {
  // A module of the library has its own parameters for what it passes to those that it embeds.
  const bool is_passed_on =
      symbol.scope->is_embedded && symbol.argument != nullptr && symbol.argument->span.in_library();
  return symbol.scope->is_public && is_visible_to_users(symbol) && !is_passed_on && owns_its_name(symbol);
}

const syntax::Expr* Resolver::setting_for(const Symbol& symbol) {
  return is_settable(symbol) ? overrides_.value_for(symbol.scope->qualify(symbol.name.text)) : nullptr;
}

void Resolver::record_settable(const Symbol& symbol, const Type* type, BoundKind kind, std::string value) {
  if (!is_settable(symbol)) {
    return;
  }
  const std::string name = symbol.scope->qualify(symbol.name.text);
  const bool is_chosen = !symbol.name.span.in_library() || setting_for(symbol) != nullptr ||
                         (symbol.argument != nullptr && !symbol.argument->span.in_library());
  const bool is_notable = kind != BoundKind::Constant || (is_chosen && type->is_scalar);
  indexer_.declare_setting(name, symbol);
  settables_[name] = {type, {kind, name, std::move(value)}, is_notable};
}

Meaning Resolver::define_constant(Symbol& symbol, const Type* type, const syntax::Expr& value,
                                  Scope& value_scope) {
  BodyChecker checker(*this, value_scope);
  ExprPtr constant = checker.constant_expression(value, type);
  type = constant->type;
  if (const syntax::Expr* setting = setting_for(symbol)) {
    constant = BodyChecker(*this, *root_).constant(*setting, type);
  } else {
    constant = checker.evaluate(constant);
  }
  const std::string text = type->is_scalar ? model::ValueFormatter().scalar(*type, constant->value) : "";
  record_settable(symbol, type, BoundKind::Constant, text);
  return {.value = constant};
}

const Type* Resolver::define_struct(Scope& scope, std::string name,
                                    const std::vector<syntax::Parameter>& fields, Span span) {
  UniqueNames names;
  std::vector<model::Field> typed_fields;
  for (const syntax::Parameter& field : fields) {
    names.add(field.name);
    if (field.default_value) {
      reject(field.default_value->span, "a field starts at its type's default, and cannot be given another");
    }
    typed_fields.push_back({field.name.text, BodyChecker(*this, scope).type(field.type)});
  }
  const Type* type = types().new_struct(std::move(name), std::move(typed_fields));
  indexer_.declare_fields(*type, fields);
  return within_limits(type, span);
}

Meaning Resolver::define_enum(Symbol& symbol) {
  const Decl& decl = *symbol.declaration;
  std::vector<std::string> names;
  names.reserve(decl.enum_members.size());
  for (const syntax::EnumMember& member : decl.enum_members) {
    names.push_back(member.name.text);
  }
  const Type* tag = types().new_enum(symbol.scope->qualify(decl.name.text), std::move(names));
  indexer_.declare_members(*tag, decl.enum_members);
  if (std::ranges::all_of(decl.enum_members, [](const auto& member) { return member.payload.empty(); })) {
    return type_meaning(tag);
  }
  std::vector<const Type*> payloads;
  for (const syntax::EnumMember& member : decl.enum_members) {
    payloads.push_back(define_struct(*symbol.scope, member.name.text, member.payload, member.name.span));
    require_copyable(payloads.back(), member.name.span);
  }
  return type_meaning(within_limits(types().new_tagged(tag, payloads), decl.name.span));
}

Meaning Resolver::define_identities(Symbol& symbol) {
  const Decl& decl = *symbol.declaration;
  const std::int64_t count =
      BodyChecker(*this, *symbol.scope)
          .constant_within(*decl.value, 1, model::limits::identities, "the size of this type");
  std::string name = symbol.scope->qualify(decl.name.text);
  const std::int64_t groups =
      decl.operands.empty()
          ? 1
          : BodyChecker(*this, *symbol.scope).constant(decl.operands[0], types().integer())->value;
  // Only a reduced form of the library splits ranks into groups.
  if (groups != 1 && !decl.span.in_library()) {
    reject(decl.operands.front().span, "this type takes one size");
  }
  if (decl.kind == DeclKind::Symmetric) {
    return type_meaning(types().new_symmetric(std::move(name), count));
  }
  typed::Reducing& reducing = model_.reducing;
  const Type* type =
      types().new_ordered(std::move(name), count * groups * model::rank_stride(reducing.allowed));
  if (groups > 1) {
    reducing.rank_groups[type] = groups;
  }
  return type_meaning(type);
}

Meaning Resolver::define_distinct(Symbol& symbol) {
  const syntax::Expr& text = *symbol.declaration->type;
  const Type* range = BodyChecker(*this, *symbol.scope).type(text);
  if (range->kind != TypeKind::Range || !range->is_number()) {
    reject(text.span, fmt::format("expected a range, found {}", range->name));
  }
  return type_meaning(types().new_distinct(symbol.scope->qualify(symbol.name.text), range->lo, range->hi));
}

Meaning Resolver::define_variable(Symbol& symbol) {
  const Decl& decl = *symbol.declaration;
  Scope& scope = *symbol.scope;
  BodyChecker checker(*this, scope);
  const Type* cell = checker.type(*decl.type);
  if (cell->has_int) {
    reject(decl.type->span, "state cannot hold an 'int'", "give it a range, such as 0..3");
  }
  const typed::Local* index = scope.component == nullptr ? nullptr : scope.component->index;
  typed::Variable variable{.owner = scope.component, .needs_init = !cell->has_default && !decl.value};
  variable.layout = {.name = decl.name.text,
                     .component = scope.name,
                     .per_instance = index != nullptr,
                     .type = index == nullptr ? cell : types().array(index->type, cell),
                     .span = decl.name.span,
                     .is_shown = !decl.is_hidden};
  variable.initial.resize(model::words_for(within_limits(variable.layout.type, decl.type->span)->bits));
  if (!decl.operands.empty()) {
    variable.mirrors = checker.meaning(decl.operands.front()).variable;
    if (variable.mirrors == nullptr || variable.mirrors->layout.type != cell) {
      reject(decl.operands.front().span, fmt::format("expected a variable of type {}", cell->name));
    }
  }
  if (decl.value) {
    write_constant(variable.initial, 0, *checker.initial_value(*decl.value, cell, index));
  }
  return {.kind = MeaningKind::Variable,
          .variable = &model_.variable_storage.emplace_back(std::move(variable))};
}

Meaning Resolver::define_fault(Symbol& symbol) {
  const auto budget_in = [&](Scope& scope, const syntax::Expr& text) {
    return BodyChecker(*this, scope).constant_within(text, 0, model::limits::keys, "a fault's budget");
  };
  std::int64_t budget = budget_in(*symbol.scope, *symbol.declaration->value);
  if (const syntax::Expr* setting = setting_for(symbol)) {
    budget = budget_in(*root_, *setting);
  }
  if (const std::optional<std::int64_t> total = overrides_.fault_total(); total && is_settable(symbol)) {
    budget = overrides_.outlives_total(symbol.scope->qualify(symbol.name.text)) ? std::min(budget, *total)
                                                                                : *total;
  }
  record_settable(symbol, types().integer(), BoundKind::FaultBudget, std::to_string(budget));

  typed::Variable& variable = model_.variable_storage.emplace_back();
  variable.layout = {.name = symbol.scope->qualify(symbol.name.text),
                     .role = ir::VariableRole::Budget,
                     .type = types().range(0, budget),
                     .span = symbol.name.span,
                     .is_shown = false};
  variable.initial = {static_cast<model::Word>(budget)};
  return {.kind = MeaningKind::Fault, .variable = &variable};
}

Meaning Resolver::define_symbolic(Symbol& symbol) {
  const syntax::Expr& type_text = *symbol.declaration->type;
  const Type* declared = BodyChecker(*this, *symbol.scope).type(type_text);
  if (declared->kind != TypeKind::Range || !declared->is_number()) {
    reject(type_text.span, fmt::format("expected a range, found {}", declared->name));
  }
  typed::Symbolic symbolic{symbol.scope->qualify(symbol.name.text), declared->lo, declared->hi};
  if (const syntax::Expr* setting = setting_for(symbol)) {
    const bool narrows = setting->kind == syntax::ExprKind::Range;
    BodyChecker checker(*this, *root_);
    const std::string what = fmt::format("'{}'", symbolic.name);
    symbolic.lo =
        checker.constant_within(narrows ? setting->operands[0] : *setting, symbolic.lo, symbolic.hi, what);
    symbolic.hi =
        narrows ? checker.constant_within(setting->operands[1], symbolic.lo, symbolic.hi, what) : symbolic.lo;
    symbolic.is_fixed = !narrows;
  }
  record_settable(
      symbol, types().integer(), BoundKind::Symbolic,
      symbolic.is_fixed ? std::to_string(symbolic.lo) : fmt::format("{}..{}", symbolic.lo, symbolic.hi));
  return {.value = typed::make({.kind = typed::ExprKind::Symbolic,
                                .type = types().integer(),
                                .symbolic = &model_.symbolic_storage.emplace_back(std::move(symbolic)),
                                .is_symbolic = true,
                                .consults_symbolic = true})};
}

Routine& Resolver::new_routine(Scope& scope, const Decl& decl, std::string name) {
  typed::Function& function = model_.function_storage.emplace_back();
  function.name = std::move(name);
  function.span = decl.span;
  Routine& routine =
      routines_.emplace_back(Routine{.function = &function, .declaration = &decl, .scope = &scope});
  BodyChecker checker(*this, scope);
  routine.is_generic = decl.kind != DeclKind::Event &&
                       std::ranges::any_of(decl.parameters, [&](const syntax::Parameter& each) {
                         return checker.is_static(each);
                       });
  if (!routine.is_generic) {
    checker.signature(routine);
  }
  return routine;
}

Routine& Resolver::specialised(Routine& generic, std::map<const syntax::Parameter*, Meaning> bindings,
                               Span call) {
  const auto known = std::ranges::find_if(generic.specialisations, [&](const Routine* each) {
    return std::ranges::equal(each->bindings, bindings, [](const auto& left, const auto& right) {
      return same_binding(left.second, right.second);
    });
  });
  if (known != generic.specialisations.end()) {
    checked(**known, call);
    return **known;
  }
  if (generic.specialisations.size() >= model::limits::module_instances) {
    reject(call,
           fmt::format("a function may be called with at most {} sets of components, types and functions",
                       model::limits::module_instances));
  }
  Routine& routine =
      routines_.emplace_back(Routine{.function = &model_.function_storage.emplace_back(*generic.function),
                                     .declaration = generic.declaration,
                                     .scope = generic.scope,
                                     .bindings = std::move(bindings)});
  generic.specialisations.push_back(&routine);
  const Span outer_call = std::exchange(generic_call_, call.in_library() ? generic_call_ : call);
  const bool succeeded = attempt(*routine.scope, [&] {
    const Nested nested(*this, call);
    routine.body = ResolutionState::InProgress;
    BodyChecker(*this, *routine.scope).signature(routine);
    routine.body = ResolutionState::Pending;
    checked(routine, call);
  });
  generic_call_ = outer_call;
  if (!succeeded) {
    routine.body = ResolutionState::Failed;
    throw CheckError{};
  }
  return routine;
}

Meaning Resolver::define_function(Symbol& symbol) {
  const std::string name = symbol.scope->qualify(symbol.name.text);
  Routine* routine = &new_routine(*symbol.scope, *symbol.declaration, name);
  // The library's own functions stay as they are, so that it can change.
  if (!symbol.name.span.in_library() && symbol.declaration->kind == DeclKind::Function &&
      !routine->is_generic && is_settable(symbol)) {
    overridable_.push_back(name);
    indexer_.declare_setting(name, symbol);
    if (const Decl* replacement = overrides_.function_for(name)) {
      const typed::Function& original = *routine->function;
      routine = &new_routine(*symbol.scope, *replacement, name);
      if (routine->is_generic || !same_signature(original, *routine->function)) {
        reject(replacement->name.span, fmt::format("this must take and return the same types as '{}'", name),
               fmt::format("it is declared at {}", original.span.place()));
      }
    }
  }
  return {.kind = MeaningKind::Function, .routine = routine};
}

void Resolver::add_handler(Scope& scope, const Decl& decl) {
  const Meaning event = BodyChecker(*this, scope).meaning(*decl.value);
  if (event.kind != MeaningKind::Function || event.routine->declaration->kind != DeclKind::Event) {
    reject(decl.value->span, fmt::format("'{}' is not an event", decl.value->span.excerpt()));
  }
  const std::vector<const typed::Local*>& parameters = event.routine->function->parameters;
  if (decl.names.size() != parameters.size()) {
    reject(decl.value->span, fmt::format("expected names for the event's {} values, found {}",
                                         parameters.size(), decl.names.size()));
  }
  Routine& handler = new_routine(scope, decl, "on " + event.routine->function->name);
  for (std::size_t position = 0; position < parameters.size(); ++position) {
    typed::Local& local = model_.local_storage.emplace_back(*parameters[position]);
    local.name = decl.names[position].text;
    handler.function->parameters.push_back(&local);
  }
  event.routine->handlers.push_back(&handler);
}

Meaning Resolver::define_component(Symbol& symbol) {
  const Decl& decl = *symbol.declaration;
  typed::Component& component = model_.component_storage.emplace_back();
  component.name = symbol.scope->qualify(decl.name.text);
  component.whole = &component;
  Scope& scope = open_scope({.kind = ScopeKind::Component,
                             .name = component.name,
                             .parent = symbol.scope,
                             .origin = origin_of(symbol),
                             .is_public = is_settable(symbol),
                             .declarations = &decl.members,
                             .component = &component});
  component_scopes_[&component] = &scope;
  if (!decl.parameters.empty()) {
    component.index = BodyChecker(*this, *symbol.scope).countable_parameters(decl.parameters).front();
    require_key(component.index->type, decl.parameters.front().type.span);
    if (component.index->handle != nullptr) {
      component.whole = component.index->handle->whole;
    }
    add_symbol(scope, {.name = decl.parameters.front().name,
                       .resolution = ResolutionState::Done,
                       .meaning = {.value = typed::make_local(component.index, {})}});
  }
  declare_all(scope, decl.members);
  return {.kind = MeaningKind::Scope, .scope = &scope};
}

Meaning Resolver::define_instance(Symbol& symbol) {
  const syntax::Expr& call = *symbol.declaration->value;
  const syntax::Expr& callee = call.operands.front();
  const Meaning module = BodyChecker(*this, *symbol.scope).meaning(callee);
  if (module.kind != MeaningKind::Module) {
    reject(callee.span, fmt::format("'{}' is not a module", callee.span.excerpt()));
  }
  const Decl& definition = *module.module->declaration;
  const bool is_embedded = symbol.declaration->is_embedded;
  for (const Scope* outer = symbol.scope; outer != nullptr; outer = outer->user) {
    if (outer->declarations == &definition.members) {
      reject(callee.span, fmt::format("module '{}' contains itself", definition.name.text));
    }
  }
  Scope& scope =
      open_scope({.kind = ScopeKind::Instance,
                  .name = is_embedded ? symbol.scope->name : symbol.scope->qualify(symbol.name.text),
                  .parent = module.module->scope,
                  .user = symbol.scope,
                  .origin = origin_of(symbol),
                  .is_public = is_embedded ? symbol.scope->is_public : is_settable(symbol),
                  .is_embedded = is_embedded,
                  .declarations = &definition.members});
  std::vector<ParameterShape> shapes;
  for (const syntax::Parameter& parameter : definition.parameters) {
    add_symbol(scope, {.name = parameter.name, .parameter = &parameter, .is_exported = true});
    shapes.push_back({parameter.name.text, parameter.default_value.has_value()});
  }
  const std::vector<std::size_t> positions = match_arguments(call, shapes, definition.name.text);
  for (std::size_t argument = 0; argument < positions.size(); ++argument) {
    if (call.labels[argument].text.empty()) {
      reject(call.operands[argument + 1].span, "the arguments of a module have names",
             fmt::format("write '{}: …'", shapes[positions[argument]].name));
    }
    Symbol& parameter = *scope.symbols.at(shapes[positions[argument]].name);
    parameter.argument = &call.operands[argument + 1];
    indexer_.use_symbol(call.labels[argument].span, parameter);
  }
  declare_all(scope, definition.members);
  return {.kind = MeaningKind::Scope, .scope = &scope};
}

Meaning Resolver::define_alias(Symbol& symbol) {
  const syntax::Expr& path = *symbol.declaration->value;
  Meaning target = BodyChecker(*this, *symbol.scope).meaning(path);
  if (target.kind != MeaningKind::Scope) {
    reject(path.span,
           fmt::format("expected a component, but '{}' is {}", path.span.excerpt(), describe(target)),
           target.kind == MeaningKind::Module
               ? fmt::format("for a new instance, write {}(…)", path.span.excerpt())
               : "");
  }
  if (symbol.declaration->is_embedded && target.scope->kind != ScopeKind::Instance) {
    reject(path.span, fmt::format("expected an instance of a module to embed, but {} is a plain component",
                                  target.scope->name));
  }
  return target;
}

Meaning Resolver::define_parameter(Symbol& symbol) {
  const syntax::Parameter& parameter = *symbol.parameter;
  const syntax::Expr& argument = symbol.argument != nullptr ? *symbol.argument : *parameter.default_value;
  Scope& argument_scope = symbol.argument != nullptr ? *symbol.scope->user : *symbol.scope;
  const std::string kind = parameter.type.kind == syntax::ExprKind::Name ? parameter.type.name.text : "";
  if (!static_kind(parameter).empty()) {
    return BodyChecker(*this, argument_scope).static_argument(parameter, argument);
  }
  if (kind == "symbolic") {
    BodyChecker checker(*this, argument_scope);
    const ExprPtr number = checker.pure_duration(argument, "a parameter");
    if (number->consults_symbolic && !checker.effects().reads_state) {
      return {.value = number};
    }
    return define_constant(symbol, types().integer(), argument, argument_scope);
  }
  return define_constant(symbol, BodyChecker(*this, *symbol.scope).copyable_type(parameter.type), argument,
                         argument_scope);
}

}  // namespace trawl::check
