// Walks the declarations three times: to instantiate every module and check what it was given, to attach
// every handler to its event, and then to check everything, used or not, and list it in the order of the
// text.
#include "model/check/check_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/check/body_checker.h"
#include "model/check/check_variants.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/types/built_ins.h"
#include "model/types/helpers.h"
#include "model/types/loop_order.h"
#include "model/types/nodes.h"
#include "model/types/start_up.h"

namespace trawl::check {
namespace {

using syntax::Decl;
using syntax::DeclKind;
using syntax::PropertyForm;

ir::PropertyKind kind_of(PropertyForm form) {
  switch (form) {
    case PropertyForm::Invariant:
    case PropertyForm::Rate:
      return ir::PropertyKind::Invariant;
    case PropertyForm::Reachable:
      return ir::PropertyKind::Reachable;
    case PropertyForm::Step:
      return ir::PropertyKind::Step;
    case PropertyForm::Final:
      return ir::PropertyKind::Final;
    default:
      return ir::PropertyKind::Progress;
  }
}

ir::ProgressForm progress_form_of(PropertyForm form) {
  switch (form) {
    case PropertyForm::AlwaysEventually:
      return ir::ProgressForm::AlwaysEventually;
    case PropertyForm::EventuallyAlways:
      return ir::ProgressForm::EventuallyAlways;
    case PropertyForm::LeadsTo:
      return ir::ProgressForm::LeadsTo;
    case PropertyForm::Stops:
      return ir::ProgressForm::Stops;
    default:
      return ir::ProgressForm::Eventually;
  }
}

bool is_plainly_false(const typed::Expr& condition) {
  return condition.kind == typed::ExprKind::And
             ? is_plainly_false(*condition.operands.front())
             : condition.kind == typed::ExprKind::Constant && condition.value == 0;
}

/// The names for which `is_read` and `is_used` are true. They only grow, so the passes come to an end.
struct Answers {
  std::set<std::string> read_fields;
  std::set<std::string> used_names;

  bool operator==(const Answers&) const = default;
};

class ModelChecker {
 public:
  ModelChecker(const syntax::Files& files, const Overrides& overrides, CheckedModel& result, Indexer& indexer)
      : overrides_(overrides),
        result_(result),
        model_(result.model),
        resolver_(files, overrides, result.model, indexer) {}

  /// False if the answers were not the right ones, so that another pass is needed with the new ones.
  bool run(const model::Settings& settings, Answers& answers) {
    resolver_.field_reads().known = answers.read_fields;
    resolver_.name_uses().known = answers.used_names;
    Scope& root = resolver_.root();
    walk(root, *root.declarations, &ModelChecker::check_assertion);
    walk(root, *root.declarations, &ModelChecker::attach_handler);
    walk(root, *root.declarations, &ModelChecker::check_declaration);
    for (Scope* imported : resolver_.imported_scopes()) {
      walk(*imported, *imported->declarations, &ModelChecker::check_declaration);
    }
    for (const Decl* addition : overrides_.additions()) {
      resolver_.attempt(root, [&] { check_declaration(root, *addition); });
    }
    for (const auto& [scope, property, decl] : watchers_) {
      resolver_.attempt(*scope, [&] { find_watched(*scope, *decl, model_.properties[property]); });
    }
    typed::add_helpers(model_);
    typed::add_built_ins(model_);
    // These checks would report a declaration that had an error as missing, so they run only if there was
    // none.
    if (resolver_.errors().empty()) {
      check_variants(resolver_, overrides_, settings, waivers_, result_);
      resolver_.attempt(root, [&] { require_restartable(); });
    }
    for (const std::function<void()>& work : resolver_.postponed()) {
      resolver_.attempt(root, work);
    }
    Answers found{resolver_.field_reads().answers(), resolver_.name_uses().answers()};
    found.read_fields.insert(answers.read_fields.begin(), answers.read_fields.end());
    found.used_names.insert(answers.used_names.begin(), answers.used_names.end());
    if (std::exchange(answers, found) != found) {
      return false;
    }
    if (!resolver_.errors().empty()) {
      throw InputError(resolver_.errors());
    }
    // The model's own `init` runs last, on what its modules have set up.
    std::ranges::stable_partition(model_.inits, [&](const typed::Init& init) { return !is_own(init); });
    typed::add_start_up(model_, starts_);
    typed::find_order_dependent_loops(model_);
    return true;
  }

 private:
  using Visit = void (ModelChecker::*)(Scope&, const Decl&);

  /// A rate or a `stops` property. It is completed last, since it may name an action that is declared after
  /// it.
  struct Watcher {
    Scope* scope;
    std::size_t property;
    const Decl* declaration;
  };

  /// Null for a declaration that was rejected, or has no symbol.
  const Meaning* meaning_of(Scope& scope, const Decl& decl) {
    const auto found = scope.symbols.find(decl.name.text);
    if (found == scope.symbols.end() || found->second->declaration != &decl) {
      return nullptr;
    }
    return &resolver_.resolve(*found->second, decl.name.span);
  }

  void walk(Scope& scope, const std::vector<Decl>& declarations, Visit visit) {
    for (const Decl& decl : declarations) {
      resolver_.attempt(scope, [&] {
        const Resolver::Nested nested(resolver_, decl.span);
        if (decl.kind == DeclKind::StaticIf) {
          walk(scope, resolver_.branch_of(scope, decl), visit);
        } else if (decl.kind != DeclKind::Component && decl.kind != DeclKind::Instance) {
          (this->*visit)(scope, decl);
        } else if (const Meaning* inner = meaning_of(scope, decl)) {
          if (visit == &ModelChecker::check_assertion && !check_arguments(*inner->scope)) {
            refused_.insert(inner->scope);
          }
          if (!refused_.contains(inner->scope)) {
            walk(*inner->scope, *inner->scope->declarations, visit);
          }
        }
      });
    }
  }

  bool check_arguments(Scope& scope) {
    bool all_fit = true;
    for (const auto& entry : scope.symbols) {
      Symbol& symbol = *entry.second;
      const auto check = [&] {
        const Span argument = symbol.argument != nullptr ? symbol.argument->span : symbol.name.span;
        BodyChecker(resolver_, scope)
            .require_signature(*symbol.parameter, resolver_.resolve(symbol, {}), argument);
      };
      if (symbol.parameter != nullptr && !resolver_.attempt(scope, check)) {
        symbol.resolution = ResolutionState::Failed;
        all_fit = false;
      }
    }
    return all_fit;
  }

  void check_assertion(Scope& scope, const Decl& decl) {
    if (decl.kind == DeclKind::StaticAssert &&
        !resolver_.attempt(scope,
                           [&] { BodyChecker(resolver_, scope).static_assertion(*decl.value, decl.text); }) &&
        scope.kind == ScopeKind::Instance) {
      refused_.insert(&scope);
    }
  }

  void attach_handler(Scope& scope, const Decl& decl) {
    if (decl.kind == DeclKind::Handler) {
      resolver_.add_handler(scope, decl);
    }
  }

  void check_declaration(Scope& scope, const Decl& decl) {
    switch (decl.kind) {
      case DeclKind::Action:
      case DeclKind::Start:
        check_action(scope, decl);
        break;
      case DeclKind::Property:
        check_property(scope, decl);
        break;
      case DeclKind::Init:
        init_names_[&scope].add({"init", decl.span});
        own_init_ = scope.kind == ScopeKind::Root ? &decl : own_init_;
        model_.inits.push_back({decl.span, BodyChecker(resolver_, scope).init_body(decl.body)});
        break;
      case DeclKind::Assume:
        model_.assumptions.push_back(condition_on_symbolics(resolver_, scope, *decl.value));
        break;
      case DeclKind::Waive:
        waivers_.push_back({{scope.qualify(decl.name.text), decl.name.span}, decl.text});
        break;
      case DeclKind::AllowCut:
        model_.allowed_cuts.push_back(decl.text);
        break;
      case DeclKind::Simplification:
        list_simplification(scope, decl);
        break;
      case DeclKind::Note:
        model_.declared_notes.push_back(BodyChecker(resolver_, scope).declared_note(decl.body.front()));
        break;
      default:
        if (const Meaning* meaning = meaning_of(scope, decl)) {
          require_own_name(scope, decl);
          list_symbol(decl, *meaning);
        }
    }
  }

  void list_simplification(Scope& scope, const Decl& decl) {
    const Scope* owner = &scope;
    while (!owner->is_public && owner->kind != ScopeKind::Imported) {
      owner = owner->user != nullptr ? owner->user : owner->parent;
    }
    model::Simplification simplification{owner->name,
                                         BodyChecker(resolver_, scope).constant_text(decl.body.front())};
    if (std::ranges::find(result_.simplifications, simplification) == result_.simplifications.end()) {
      result_.simplifications.push_back(std::move(simplification));
    }
  }

  /// Results speak of faults and symbolic values by name, so one cannot hide another.
  void require_own_name(const Scope& scope, const Decl& decl) {
    if (decl.kind != DeclKind::Fault && decl.kind != DeclKind::Symbolic) {
      return;
    }
    const auto [first, is_new] = reported_names_.try_emplace(scope.qualify(decl.name.text), decl.name.span);
    if (!is_new) {
      reject(decl.name.span, fmt::format("'{}' is declared twice, once in an embedded module", first->first),
             fmt::format("the first is at {}", first->second.place()));
    }
  }

  void list_symbol(const Decl& decl, const Meaning& meaning) {
    if (decl.kind == DeclKind::Var || decl.kind == DeclKind::Fault) {
      model_.variables.push_back(meaning.variable);
    } else if (decl.kind == DeclKind::Symbolic) {
      model_.symbolics.push_back(meaning.value->symbolic);
    } else if (decl.kind == DeclKind::Symmetric) {
      model_.symmetric_types.push_back({meaning.type});
    } else if (decl.kind == DeclKind::Ordered) {
      model_.ordered_types.push_back(meaning.type);
    } else if (meaning.kind == MeaningKind::Function && !meaning.routine->is_generic) {
      resolver_.checked(*meaning.routine, decl.span);
    }
  }

  void check_action(Scope& scope, const Decl& decl) {
    action_names_[scope.name].add(decl.name);
    BodyChecker checker(resolver_, scope);
    typed::Action action{.component = scope.component,
                         .parameters = checker.countable_parameters(decl.parameters)};
    const bool per_instance = scope.component != nullptr && scope.component->index != nullptr;
    if (per_instance) {
      action.parameters.insert(action.parameters.begin(), scope.component->index);
    }
    action.header = {.name = decl.name.text,
                     .component = scope.name,
                     .per_instance = per_instance,
                     .is_strong = decl.is_strong,
                     .is_optional = decl.is_optional,
                     .is_urgent = decl.is_urgent,
                     .is_periodic = decl.is_periodic,
                     .is_routine = decl.is_routine,
                     .span = decl.span,
                     .origin = scope.origin};
    if (decl.value) {
      resolver_.attempt(scope, [&] { action.guard = checker.pure_condition(*decl.value, "a guard"); });
    }
    if (!decl.operands.empty()) {
      resolver_.attempt(scope,
                        [&] { action.urgency = checker.pure_condition(decl.operands.front(), "a guard"); });
    }
    // An `urgent when` that a module's settings make false needs no urgent copy of the action.
    if (action.urgency && is_plainly_false(*action.urgency)) {
      action.urgency = nullptr;
    }
    action.body = checker.action_body(decl.body);
    model_.actions.push_back(std::move(action));
    if (decl.kind == DeclKind::Start) {
      starts_.push_back(&model_.actions.back());
    }
  }

  void check_property(Scope& scope, const Decl& decl) {
    if (scope.qualify(decl.name.text) == "no_errors") {
      reject(decl.name.span, "'no_errors' is built in", "give this property another name");
    }
    property_names_[scope.name].add(decl.name);
    resolver_.indexer().declare_property(scope.qualify(decl.name.text), decl);
    BodyChecker checker(resolver_, scope);
    typed::Property property{.parameters = checker.countable_parameters(decl.parameters)};
    property.header = {.name = scope.qualify(decl.name.text),
                       .description = decl.text,
                       .kind = kind_of(decl.form),
                       .form = progress_form_of(decl.form),
                       .span = decl.span,
                       .origin = scope.origin};
    if (decl.form == PropertyForm::Step) {
      checker.allow_old();
    }
    if (decl.form == PropertyForm::Rate) {
      if (!decl.parameters.empty()) {
        reject(decl.parameters.front().name.span, "a rate has no parameters");
      }
      property.rate = {checker.constant_within(decl.operands[0], 0, most_counted, "the number in a rate"),
                       checker.pure_duration(decl.operands[1], "a property")};
      property.condition = typed::make_constant(resolver_.types().boolean(), decl.span, 1);
      watchers_.push_back({&scope, model_.properties.size(), &decl});
    } else if (decl.form == PropertyForm::Stops) {
      if (!decl.parameters.empty()) {
        reject(decl.parameters.front().name.span, "a 'stops' property has no parameters");
      }
      property.condition = typed::make_constant(resolver_.types().boolean(), decl.span, 0);
      watchers_.push_back({&scope, model_.properties.size(), &decl});
    } else {
      if (decl.form == PropertyForm::LeadsTo) {
        property.trigger = checker.pure_condition(decl.operands[0], "a property");
      }
      property.condition = checker.pure_condition(*decl.value, "a property");
      if (decl.operands.size() > 1) {
        property.deadline = checker.pure_duration(decl.operands[1], "a property");
      }
    }
    property.header.needs_monitor = property.rate || property.deadline;
    property.header.is_rate = property.rate.has_value();
    model_.properties.push_back(std::move(property));
  }

  void find_watched(Scope& scope, const Decl& decl, typed::Property& property) {
    const syntax::Expr& path = *decl.value;
    const auto watch = [&](typed::Block& body) {
      if (property.rate) {
        property.rate->counted = &body;
        return;
      }
      property.header.mark = mark_of(body, decl);
      property.header.actor = decl.operands.empty() ? "" : actor_named(scope, decl.operands.front());
    };
    Scope* owner = &scope;
    if (path.kind == syntax::ExprKind::Member) {
      owner = BodyChecker(resolver_, scope).meaning(path.operands.front()).scope;
    }
    for (typed::Action& action : model_.actions) {
      if (owner != nullptr && action.header.full_name() == owner->qualify(path.name.text)) {
        watch(action.body);
        return;
      }
    }
    Symbol* symbol = owner == nullptr ? nullptr : resolver_.find_member(*owner, path.name.text);
    if (symbol == nullptr && path.kind != syntax::ExprKind::Member) {
      symbol = resolver_.find(scope, path.name.text);
    }
    const bool is_visible = symbol != nullptr && (path.span.in_library() || is_visible_to_users(*symbol));
    if (is_visible) {
      resolver_.note_use(symbol->scope->name, symbol->name.text, path.span);
    }
    Routine* routine = is_visible ? resolver_.resolve(*symbol, path.span).routine : nullptr;
    const typed::Function* function = routine == nullptr ? nullptr : &resolver_.checked(*routine, path.span);
    // A pure function with no result is allowed here: models call one just to mark the steps to be watched.
    if (function == nullptr ||
        !(function->effects.writes_state || routine->declaration->kind == DeclKind::Event ||
          (!property.rate && function->result == nullptr))) {
      reject(path.span,
             fmt::format("expected an action, an event, or a function that changes the state, found '{}'",
                         path.span.excerpt()));
    }
    watch(routine->function->body);
  }

  /// Makes `body` give its step a mark, if it does not yet.
  ir::Marks mark_of(typed::Block& body, const Decl& property) {
    if (!body.empty() && body.front().kind == typed::StmtKind::Mark) {
      return static_cast<ir::Marks>(body.front().operands.front()->value);
    }
    if (mark_count_ == ir::most_marks) {
      reject(property.span,
             fmt::format("'stops' properties can watch at most {} actions and functions", ir::most_marks));
    }
    const auto mark = static_cast<ir::Marks>(1U << mark_count_++);
    body.insert(
        body.begin(),
        typed::Stmt{.kind = typed::StmtKind::Mark,
                    .span = property.span,
                    .operands = {typed::make_constant(resolver_.types().integer(), property.span, mark)}});
    return mark;
  }

  std::string actor_named(Scope& scope, const syntax::Expr& path) {
    const Scope* actor = BodyChecker(resolver_, scope).meaning(path).scope;
    if (actor == nullptr) {
      reject(path.span, fmt::format("expected a component, found '{}'", path.span.excerpt()));
    }
    return actor->name;
  }

  void require_restartable() {
    for (const typed::Variable* variable : model_.variables) {
      const typed::Component* owner = variable->owner;
      if (variable->needs_init && owner != nullptr && (owner->is_restarted || owner->whole->is_restarted)) {
        reject(variable->layout.span,
               fmt::format("'restart' would leave '{}' without an identity", variable->layout.name),
               "'init' does not run again: use ?T, or give it an initialiser");
      }
    }
  }

  [[nodiscard]] bool is_own(const typed::Init& init) const {
    return own_init_ != nullptr && init.span.source == own_init_->span.source &&
           init.span.begin == own_init_->span.begin;
  }

  static constexpr std::int64_t most_counted = 1000;

  const Overrides& overrides_;
  CheckedModel& result_;
  typed::Model& model_;
  Resolver resolver_;
  /// By the scope's name, which an embedded module shares with its user.
  std::map<std::string, UniqueNames> action_names_;
  std::map<std::string, UniqueNames> property_names_;
  std::map<const Scope*, UniqueNames> init_names_;
  std::map<std::string, Span> reported_names_;
  /// The instances with a wrong argument, in which every further error would only follow from that.
  std::set<const Scope*> refused_;
  std::vector<typed::Action*> starts_;
  std::vector<Watcher> watchers_;
  std::vector<WaiverDeclaration> waivers_;
  unsigned mark_count_ = 0;
  const Decl* own_init_ = nullptr;
};

}  // namespace

CheckedModel check_model(const syntax::Files& files, const Overrides& overrides,
                         const model::Settings& settings, std::int64_t longest_duration, NameIndex* index,
                         const model::Reductions& reductions) {
  Answers answers;
  while (true) {
    CheckedModel result;
    result.model.types = std::make_shared<model::TypeTable>(longest_duration);
    result.model.reducing.allowed = reductions;
    Indexer indexer(index);
    if (ModelChecker(files, overrides, result, indexer).run(settings, answers)) {
      return result;
    }
  }
}

}  // namespace trawl::check
