#include "model/check/check_variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "model/check/body_checker.h"
#include "model/check/indexer.h"

namespace trawl::check {
namespace {

using model::BoundKind;
using syntax::Decl;
using syntax::DeclKind;

void require_among(const syntax::Name& name, const std::vector<std::string>& names, const std::string& what) {
  if (std::ranges::find(names, name.text) == names.end()) {
    reject(name.span, fmt::format("there is no {} '{}'", what, name.text), did_you_mean(name.text, names));
  }
}

class VariantChecker {
 public:
  VariantChecker(Resolver& resolver, const Overrides& overrides, CheckedModel& result)
      : resolver_(resolver), overrides_(overrides), result_(result) {
    for (const typed::Property& property : result.model.properties) {
      properties_.push_back(property.header.name);
    }
    std::ranges::transform(result.model.built_ins, std::back_inserter(properties_), &ir::Property::name);
    properties_.emplace_back("no_errors");
    for (const auto& [name, settable] : resolver.settables()) {
      settables_.push_back(name);
      if (settable.bound.kind == BoundKind::FaultBudget) {
        faults_.push_back(name);
      }
    }
  }

  void check_variant(const Decl& variant, bool is_chosen) {
    UniqueNames settings;
    UniqueNames expectations;
    for (const Decl& member : variant.members) {
      resolver_.attempt(resolver_.root(), [&] {
        if (member.kind == DeclKind::Setting || member.kind == DeclKind::Override) {
          settings.add(member.name);
          resolver_.indexer().use_setting(member.name);
          check_setting(member);
        } else if (member.kind == DeclKind::ExpectViolated || member.kind == DeclKind::ExpectHolds) {
          expectations.add(member.name);
          resolver_.indexer().use_property(member.name);
          check_expectation(member, is_chosen);
        } else if (member.kind == DeclKind::Waive && !is_chosen) {
          check_waiver(member.name);
        } else if (member.kind == DeclKind::Assume && !mentions_dormant(*member.value)) {
          condition_on_symbolics(resolver_, resolver_.root(), *member.value);
        }
      });
    }
  }

  /// Returns whether the model has the property with these settings.
  bool check_waiver(const syntax::Name& property) {
    if (property.text == "no_errors") {
      reject(property.span, "'no_errors' cannot be waived", "nothing is checked past an error");
    }
    resolver_.indexer().use_property(property);
    if (std::ranges::count(properties_, property.text) == 0 && resolver_.is_dormant(property.text)) {
      return false;
    }
    require_among(property, properties_, "property");
    return true;
  }

  void check_command_line(const model::Settings& settings) const {
    for (const model::Definition& definition : settings.definitions) {
      require_settable({definition.name, {}});
    }
    for (const std::string& property : settings.properties) {
      require_among({property, {}}, properties_, "property");
    }
  }

 private:
  /// A variant may speak of what only its own settings bring into the model.
  [[nodiscard]] bool mentions_dormant(const syntax::Expr& text) const {
    const bool is_path = text.kind == syntax::ExprKind::Name || text.kind == syntax::ExprKind::Member;
    const std::string path = is_path ? text.span.excerpt() : "";
    return (is_path && (resolver_.is_dormant(path) ||
                        (resolver_.may_be_embedded(path) && symbol_at(path) == nullptr))) ||
           std::ranges::any_of(text.operands,
                               [&](const syntax::Expr& operand) { return mentions_dormant(operand); });
  }

  /// What a name with dots leads to in an expression; null for nothing.
  [[nodiscard]] const Symbol* symbol_at(const std::string& path) const {
    Scope* scope = &resolver_.root();
    const Symbol* symbol = nullptr;
    for (const auto part : std::views::split(path, '.')) {
      symbol =
          scope == nullptr ? nullptr : resolver_.find_member(*scope, std::string(part.begin(), part.end()));
      if (symbol == nullptr || !symbol->rivals.empty()) {
        break;
      }
      scope = symbol->meaning.scope;
    }
    return symbol;
  }

  void require_settable(const syntax::Name& name) const {
    const Symbol* symbol = resolver_.settables().contains(name.text) ? nullptr : symbol_at(name.text);
    if (symbol != nullptr && !symbol->rivals.empty()) {
      reject_ambiguous(*symbol, name.span);
    }
    const std::string own_name = symbol == nullptr ? "" : symbol->scope->qualify(symbol->name.text);
    if (resolver_.settables().contains(own_name)) {
      reject(name.span,
             fmt::format("'{}' belongs to {}, which others may share", name.text, symbol->scope->name),
             fmt::format("set '{}'", own_name));
    }
    require_among(name, settables_, "constant, fault or symbolic value");
  }

  void check_setting(const Decl& setting) {
    const std::string& name = setting.name.text;
    const bool is_applied = setting.value ? overrides_.value_for(name) == &*setting.value
                                          : overrides_.function_for(name) == &setting;
    if (resolver_.is_dormant(name) || (!is_applied && resolver_.may_be_embedded(name))) {
      return;
    }
    if (setting.kind == DeclKind::Override) {
      require_among(setting.name, resolver_.overridable_functions(), "function of this model called");
      return;
    }
    require_settable(setting.name);
    const Settable& target = resolver_.settables().at(setting.name.text);
    BodyChecker checker(resolver_, resolver_.root());
    if (target.bound.kind == BoundKind::Symbolic && setting.value->kind == syntax::ExprKind::Range) {
      checker.type(*setting.value);
    } else if (target.type->is_scalar) {
      // Only the value's type is checked, since ranges and sizes can depend on the variant's other settings.
      checker.constant_expression(*setting.value, target.type);
    }
  }

  void check_expectation(const Decl& decl, bool is_chosen) {
    const auto require_declared = [&](const syntax::Name& name, const auto& names, const std::string& what) {
      if (is_chosen || !(resolver_.is_dormant(name.text) || resolver_.may_be_embedded(name.text))) {
        require_among(name, names, what);
      }
    };
    require_declared(decl.name, properties_, "property");
    model::Expectation expectation{.property = decl.name.text,
                                   .is_violated = decl.kind == DeclKind::ExpectViolated};
    if (decl.has_causes) {
      expectation.causes.emplace();
      for (const syntax::Name& fault : decl.names) {
        require_declared(fault, faults_, "fault");
        resolver_.indexer().use_setting(fault);
        expectation.causes->push_back(fault.text);
      }
    }
    if (decl.value && (is_chosen || !mentions_dormant(*decl.value))) {
      const ExprPtr region = condition_on_symbolics(resolver_, resolver_.root(), *decl.value);
      expectation.region = {decl.value->span.excerpt()};
      if (is_chosen) {
        result_.expected_regions.push_back(region);
      }
    }
    if (is_chosen) {
      result_.expectations.push_back(std::move(expectation));
    }
  }

  Resolver& resolver_;
  const Overrides& overrides_;
  CheckedModel& result_;
  std::vector<std::string> properties_;
  std::vector<std::string> settables_;
  std::vector<std::string> faults_;
};

}  // namespace

void check_variants(Resolver& resolver, const Overrides& overrides, const model::Settings& settings,
                    const std::vector<WaiverDeclaration>& waivers, CheckedModel& result) {
  VariantChecker checker(resolver, overrides, result);
  UniqueNames variants;
  for (const Decl& decl : *resolver.root().declarations) {
    if (decl.kind == DeclKind::Variant) {
      resolver.attempt(resolver.root(), [&] { variants.add(decl.name); });
      checker.check_variant(decl, &decl == overrides.variant());
    }
  }
  for (const WaiverDeclaration& waiver : waivers) {
    resolver.attempt(resolver.root(), [&] {
      if (checker.check_waiver(waiver.property) &&
          std::ranges::count(result.waivers, waiver.property.text, &model::Waiver::property) == 0) {
        result.waivers.push_back({waiver.property.text, waiver.reason});
      }
    });
  }
  resolver.attempt(resolver.root(), [&] { checker.check_command_line(settings); });

  for (const auto& [name, settable] : resolver.settables()) {
    if (settable.is_notable) {
      result.bounds.push_back(settable.bound);
    }
    if (settable.type->is_scalar) {
      result.settings.push_back(settable.bound);
    }
  }
  if (const std::optional<std::int64_t> total = overrides.fault_total()) {
    result.bounds.push_back({BoundKind::FaultTotal, "", std::to_string(*total)});
  }
  for (const ir::SymmetricType& symmetric : result.model.symmetric_types) {
    result.bounds.push_back(
        {BoundKind::Identities, symmetric.type->name, std::to_string(symmetric.type->hi)});
  }
}

ExprPtr condition_on_symbolics(Resolver& resolver, Scope& scope, const syntax::Expr& text) {
  BodyChecker checker(resolver, scope);
  ExprPtr condition = checker.pure_condition(text, "a condition on symbolic values");
  if (checker.effects().reads_state) {
    reject(text.span, "this may use constants and symbolic values, but not the state");
  }
  return condition;
}

}  // namespace trawl::check
