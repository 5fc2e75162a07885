// Names, and the fields and cells that are reached from them.
#include <fmt/format.h>

#include <algorithm>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::ExprKind;

const Type* builtin_type(const model::TypeTable& types, const std::string& name) {
  if (name == "bool") {
    return types.boolean();
  }
  if (name == "int") {
    return types.integer();
  }
  return name == "timer" ? types.timer() : nullptr;
}

void add_names(const Scope& scope, Span use, std::vector<std::string>& names) {
  for (const auto& [name, symbol] : scope.symbols) {
    const bool is_nameless = symbol->declaration != nullptr && symbol->declaration->is_embedded;
    if (!is_nameless && (use.in_library() || is_visible_to_users(*symbol))) {
      names.push_back(name);
    }
  }
}

std::vector<std::string> member_names(const Type& type) {
  switch (type.kind) {
    case TypeKind::Timer:
      return {"stopped", "running", "expired"};
    case TypeKind::Queue:
      return {"len", "first"};
    case TypeKind::Set:
      return {"len"};
    default:
      break;
  }
  std::vector<std::string> names;
  if (type.form == TypeForm::Bag) {
    names.emplace_back("len");
  } else if (type.form == TypeForm::Fallible) {
    names.emplace_back("error");
  } else if (type.form == TypeForm::Plain) {
    std::ranges::transform(type.fields, std::back_inserter(names), &model::Field::name);
  }
  return names;
}

[[noreturn]] void reject_member(const std::string& owner, const syntax::Name& name,
                                const std::vector<std::string>& members) {
  constexpr std::size_t most_listed = 12;
  std::string hint = did_you_mean(name.text, members);
  if (hint.empty() && !members.empty() && members.size() <= most_listed) {
    hint = fmt::format("it has {}", fmt::join(members, ", "));
  }
  reject(name.span, fmt::format("{} has no '{}'", owner, name.text), hint);
}

ExprPtr at_span(const ExprPtr& expr, Span span) {
  typed::Expr copy = *expr;
  copy.span = span;
  return typed::make(std::move(copy));
}

}  // namespace

std::optional<Meaning> find_enum_member(const Type* type, const std::string& name) {
  if (type == nullptr || type->tag() == nullptr) {
    return std::nullopt;
  }
  const std::vector<std::string>& members = type->tag()->members;
  const auto member = static_cast<std::size_t>(std::ranges::find(members, name) - members.begin());
  if (member == members.size()) {
    return std::nullopt;
  }
  return Meaning{.kind = MeaningKind::Member, .type = type, .member = member};
}

std::string describe(const Meaning& meaning) {
  switch (meaning.kind) {
    case MeaningKind::Value:
      return "a value";
    case MeaningKind::Type:
      return "a type";
    case MeaningKind::Member:
      return "a member of an enum";
    case MeaningKind::Variable:
      return "a variable";
    case MeaningKind::Function:
      return "a function";
    case MeaningKind::Scope:
      return "a component";
    case MeaningKind::Module:
      return "a module";
    case MeaningKind::Fault:
      return "a fault";
    case MeaningKind::Absent:
      break;
  }
  return "a parameter that was not given";
}

BodyChecker::BodyChecker(Resolver& resolver, Scope& scope)
    : resolver_(resolver), scope_(scope), types_(resolver.types()) {}

BodyChecker::Region::Region(BodyChecker& checker, std::string pure_user)
    : checker_(checker),
      local_count_(checker.locals_.size()),
      region_start_(checker.region_start_),
      pure_user_(checker.pure_user_),
      constant_floor_(checker.constant_floor_) {
  checker.region_start_ = local_count_;
  if (checker.pure_user_.empty()) {
    checker.pure_user_ = std::move(pure_user);
  }
}

BodyChecker::Region::~Region() {
  checker_.locals_.resize(local_count_);
  checker_.region_start_ = region_start_;
  checker_.pure_user_ = std::move(pure_user_);
  checker_.constant_floor_ = constant_floor_;
}

BodyChecker::Node::Node(BodyChecker& checker, Span span)
    : nested_(checker.resolver_, span), checker_(checker) {
  ++checker.size_;
  checker.deepest_ = std::max(checker.deepest_, ++checker.depth_);
}

const typed::Local* BodyChecker::new_local(typed::Local local) {
  return &resolver_.model().local_storage.emplace_back(std::move(local));
}

const typed::Local* BodyChecker::declare(const syntax::Name& name, typed::Local local) {
  const NamedLocal* other = find_local(name.text);
  if (other != nullptr && other >= locals_.data() + region_start_ && name.text != "_") {
    reject_duplicate(other->name, name);
  }
  local.name = name.text;
  locals_.push_back({name, new_local(std::move(local))});
  resolver_.indexer().use_local(name.span, name, *locals_.back().local);
  return locals_.back().local;
}

const BodyChecker::NamedLocal* BodyChecker::find_local(const std::string& name) const {
  const auto found = std::find_if(locals_.rbegin(), locals_.rend(),
                                  [&](const NamedLocal& local) { return local.name.text == name; });
  return found == locals_.rend() ? nullptr : &*found;
}

void BodyChecker::require_not_constant(Span span, const std::string& what) const {
  if (constant_floor_) {
    reject(span, fmt::format("expected a constant, but '{}' {}", span.excerpt(), what));
  }
}

Meaning BodyChecker::meaning(const syntax::Expr& text, const Type* expected) {
  const Node node(*this, text.span);
  switch (text.kind) {
    case syntax::ExprKind::Name:
      return name_meaning(text.name, expected);
    case syntax::ExprKind::Member:
      return member_meaning(meaning(text.operands.front()), text);
    case syntax::ExprKind::Index:
      return index_meaning(text);
    default:
      return {.value = compound(text, expected)};
  }
}

Meaning BodyChecker::name_meaning(const syntax::Name& name, const Type* expected) {
  if (const NamedLocal* named = find_local(name.text)) {
    if (named->binding != nullptr) {
      resolver_.indexer().use_parameter(name.span, *named->parameter);
      return *named->binding;
    }
    if (named->local == nullptr) {
      throw CheckError{};
    }
    if (named < locals_.data() + constant_floor_.value_or(0)) {
      require_not_constant(name.span, "is a local");
    }
    resolver_.indexer().use_local(name.span, named->name, *named->local);
    return {.value = typed::make_local(named->local, name.span)};
  }
  Symbol* symbol = resolver_.find(scope_, name.text);
  if (symbol == nullptr || symbol->owner != nullptr) {
    if (auto member = find_enum_member(plain_type(expected), name.text)) {
      resolver_.indexer().use_member(member->type->tag(), name);
      return *member;
    }
  }
  if (symbol != nullptr) {
    const typed::Component* component = symbol->scope->component;
    const bool is_indexed = component != nullptr && component->index != nullptr;
    return symbol_meaning(*symbol, name.span,
                          is_indexed ? typed::make_local(component->index, name.span) : nullptr);
  }
  if (name.text == "self") {
    Scope* module = scope_.kind == ScopeKind::Component ? scope_.parent : &scope_;
    if (module->kind == ScopeKind::Instance) {
      return {.kind = MeaningKind::Scope, .scope = module};
    }
  }
  if (const Type* builtin = builtin_type(types_, name.text)) {
    return {.kind = MeaningKind::Type, .type = builtin};
  }
  reject_unknown(name, expected);
}

Meaning BodyChecker::symbol_meaning(Symbol& symbol, Span use, const ExprPtr& instance) {
  Meaning result = resolver_.resolve(symbol, use);
  resolver_.indexer().use_symbol(use, symbol);
  resolver_.note_use(symbol.scope->name, symbol.name.text, use);
  if (result.kind != MeaningKind::Value) {
    result.value = instance ? instance : result.value;
    return result;
  }
  if (result.value->consults_symbolic) {
    require_not_constant(use, "is symbolic");
    effects_.consults_symbolic = true;
  } else if (result.value->kind == ExprKind::Local && result.value->local != constant_index_) {
    require_not_constant(use, "differs between the instances");
  }
  result.value = at_span(result.value, use);
  return result;
}

void BodyChecker::reject_unknown(const syntax::Name& name, const Type* expected) {
  std::vector<std::string> names = {"bool", "int", "timer", "true", "false", "none"};
  for (const NamedLocal& local : locals_) {
    names.push_back(local.name.text);
  }
  for (const Scope* scope = &scope_; scope != nullptr; scope = scope->parent) {
    add_names(*scope, name.span, names);
  }
  if (expected != nullptr && plain_type(expected)->tag() != nullptr) {
    std::ranges::copy(plain_type(expected)->tag()->members, std::back_inserter(names));
  }
  const bool means_none = name.text == "nil" || name.text == "null";
  reject(name.span, fmt::format("unknown name '{}'", name.text),
         means_none ? "did you mean 'none'?" : did_you_mean(name.text, names));
}

Meaning BodyChecker::member_meaning(const Meaning& owner, const syntax::Expr& text) {
  if (owner.kind == MeaningKind::Scope) {
    return scope_member(owner, text);
  }
  if (owner.kind == MeaningKind::Type && owner.type->tag() != nullptr) {
    if (auto member = find_enum_member(owner.type, text.name.text)) {
      resolver_.indexer().use_member(owner.type->tag(), text.name);
      return *member;
    }
    reject_member(owner.type->name, text.name, owner.type->tag()->members);
  }
  const ExprPtr value = to_expression(owner, text.operands.front().span);
  if (value->kind == ExprKind::Local && value->local->handle != nullptr) {
    const typed::Component& component = *value->local->handle;
    return scope_member({.kind = MeaningKind::Scope,
                         .value = convert(types_, value, component.index->type),
                         .scope = &resolver_.scope_of(component)},
                        text);
  }
  return {.value = value_member(value, text)};
}

Meaning BodyChecker::scope_member(const Meaning& owner, const syntax::Expr& text) {
  Scope& scope = *owner.scope;
  const ExprPtr& instance = owner.value;
  Symbol* symbol = resolver_.find_member(scope, text.name.text, text.span.in_library());
  const bool is_index = symbol != nullptr && scope.component != nullptr && symbol->declaration == nullptr;
  if (symbol == nullptr || is_index || !(text.span.in_library() || is_visible_to_users(*symbol))) {
    if (resolver_.is_dormant(scope.qualify(text.name.text))) {
      reject(text.name.span, fmt::format("{} has no '{}' with these settings", scope.name, text.name.text));
    }
    if (owner.argument.span.source != nullptr && text.span.in_library()) {
      reject_lacking(scope_, owner, text.name);
    }
    std::vector<std::string> names;
    add_names(scope, text.span, names);
    reject_member(scope.name, text.name, names);
  }
  if (scope.component != nullptr && scope.component->index != nullptr && !instance) {
    reject(text.span, fmt::format("{} has several instances", scope.name),
           fmt::format("say which: {}[…].{}", scope.name, text.name.text));
  }
  return symbol_meaning(*symbol, text.span, instance);
}

std::pair<const typed::Component*, std::vector<ExprPtr>> BodyChecker::one_instance(const syntax::Expr& text) {
  const Meaning target = meaning(text);
  const bool is_local = target.kind == MeaningKind::Value && target.value->kind == ExprKind::Local;
  const typed::Component* component = target.kind == MeaningKind::Scope ? target.scope->component
                                      : is_local                        ? target.value->local->handle
                                                                        : nullptr;
  if (component == nullptr || (component->index != nullptr) != (target.value != nullptr)) {
    reject(text.span, "expected one instance of a component, such as Manager[m]");
  }
  if (!target.value) {
    return {component, {}};
  }
  return {component, {convert(types_, target.value, component->index->type)}};
}

ExprPtr BodyChecker::value_member(const ExprPtr& owner, const syntax::Expr& text) {
  if (owner->type == nullptr) {
    reject(owner->span, "this call gives no value");
  }
  const ExprPtr value = unwrapped(owner);
  const Type& type = *value->type;
  const std::string& name = text.name.text;
  const std::vector<std::string> members = member_names(type);
  const auto position = static_cast<std::size_t>(std::ranges::find(members, name) - members.begin());
  if (position == members.size()) {
    if (type.form == TypeForm::Fallible) {
      reject_type(*value, "a value", "handle the error with 'try', or with 'let … else'");
    }
    reject_member(type.name, text.name, members);
  }
  if (type.kind == TypeKind::Struct) {
    resolver_.indexer().use_member(&type, text.name);
    resolver_.note_use(type.name, name, text.span);
    if (!text.span.in_library()) {
      resolver_.field_reads().found.emplace(type.name + "." + name, text.span.source);
    }
    return typed::make_field(value, position, text.span);
  }
  if (name == "len") {
    return typed::make(ExprKind::Length, types_.integer(), text.span, {value});
  }
  if (name == "first") {
    const ExprPtr head = typed::make_constant(types_.integer(), text.span, 0);
    return typed::make(ExprKind::Index, type.element, text.span, {value, head});
  }
  const std::int64_t status = name == "stopped"   ? model::timer_stopped
                              : name == "expired" ? model::timer_expired
                                                  : model::timer_running;
  return typed::make_timer_is(types_, value, status, text.span);
}

Meaning BodyChecker::index_meaning(const syntax::Expr& text) {
  const syntax::Expr& owner_text = text.operands[0];
  Meaning owner = meaning(owner_text);
  if (owner.kind == MeaningKind::Scope) {
    const typed::Component* component = owner.scope->component;
    if (component == nullptr || component->index == nullptr || owner.value) {
      reject(text.span,
             fmt::format("{} is a single component, and takes no index", owner_text.span.excerpt()));
    }
    owner.value = value_as(text.operands[1], component->index->type);
    return owner;
  }
  const ExprPtr whole = to_expression(owner, owner_text.span);
  if (whole->type == nullptr) {
    reject(whole->span, "this call gives no value");
  }
  const ExprPtr cells = unwrapped(whole);
  const Type& type = *cells->type;
  if (type.kind != TypeKind::Array && type.kind != TypeKind::Queue) {
    reject_type(*cells, "an array or a queue",
                type.kind == TypeKind::Set ? "to test a set, write 'k in s'" : "");
  }
  const ExprPtr index =
      value_as(text.operands[1], type.kind == TypeKind::Array ? type.key : types_.integer());
  return {.value = typed::make(ExprKind::Index, type.element, text.span, {cells, index})};
}

ExprPtr BodyChecker::to_expression(const Meaning& meaning, Span span) {
  switch (meaning.kind) {
    case MeaningKind::Value:
      return meaning.value;
    case MeaningKind::Variable:
      require_not_constant(span, "is a variable");
      effects_.reads_state = true;
      return typed::make_variable(meaning.variable, meaning.value, span);
    case MeaningKind::Fault:
      return typed::make_constant(types_.integer(), span, meaning.variable->layout.type->hi);
    case MeaningKind::Member:
      if (meaning.type->form == TypeForm::Tagged &&
          !meaning.type->fields[meaning.member + 1].type->fields.empty()) {
        reject(span, fmt::format("'{0}' has a payload, so write {0}(…)", span.excerpt()));
      }
      return make_member(meaning.type, meaning.member, nullptr, span);
    default:
      reject(span, fmt::format("expected a value, but '{}' is {}", span.excerpt(), describe(meaning)),
             meaning.kind == MeaningKind::Function ? "to call it, add (…)" : "");
  }
}

}  // namespace trawl::check
