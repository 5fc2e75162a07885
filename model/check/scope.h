// Scopes, the symbols that they declare, and what those resolve to. The Resolver owns them all.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/syntax/ast.h"
#include "model/types/tree.h"

namespace trawl::check {

using model::Type;
using model::TypeForm;
using model::TypeKind;
using typed::ExprPtr;

struct Routine;
struct Scope;
struct Symbol;

enum class ResolutionState : std::uint8_t { Pending, InProgress, Done, Failed };

enum class MeaningKind : std::uint8_t {
  Value,
  Type,
  /// A member of an enum, which is number `member` of `type`.
  Member,
  Variable,
  Function,
  /// A component, or an instance of a module.
  Scope,
  Module,
  Fault,
  /// A module's parameter that was given `none` for a component or a function.
  Absent,
};

/// What a name, or a path of names, stands for.
struct Meaning {
  MeaningKind kind = MeaningKind::Value;
  /// For a variable, function or scope of an indexed component: the instance, once it is known.
  ExprPtr value;
  const Type* type = nullptr;
  const typed::Component* handle = nullptr;
  std::size_t member = 0;
  const typed::Variable* variable = nullptr;
  Routine* routine = nullptr;
  Scope* scope = nullptr;
  const Symbol* module = nullptr;
  /// If it is a user's argument: the name of that parameter, with the span of the argument.
  syntax::Name argument;
};

/// A function or an event, with what it takes to check its body when that is first needed.
struct Routine {
  typed::Function* function = nullptr;
  const syntax::Decl* declaration = nullptr;
  Scope* scope = nullptr;
  /// One for each parameter; null where there is none.
  std::vector<ExprPtr> defaults;
  /// An event's body calls these in turn.
  std::vector<Routine*> handlers;
  ResolutionState body = ResolutionState::Pending;
  /// It takes a component, a type or a function, so only its `specialisations` are checked and called.
  bool is_generic = false;
  std::vector<Routine*> specialisations;
  /// In a specialisation: those arguments, which are not among the parameters of `function`.
  std::map<const syntax::Parameter*, Meaning> bindings;
};

/// A declared name. Declarations come in any order, so its meaning is worked out when it is first used.
struct Symbol {
  syntax::Name name;
  Scope* scope = nullptr;
  const syntax::Decl* declaration = nullptr;
  /// Set instead of `declaration` for a module's parameter.
  const syntax::Parameter* parameter = nullptr;
  /// The argument for that parameter, which is read in `Scope::user`. Null takes the default.
  const syntax::Expr* argument = nullptr;
  /// For a member of an enum: the enum.
  Symbol* owner = nullptr;
  /// For a name in an import: what it names.
  Symbol* imported = nullptr;
  /// For a name that two embedded modules offer, and that so means nothing: their two `embed`s.
  std::vector<const Symbol*> rivals;
  bool is_exported = false;
  ResolutionState resolution = ResolutionState::Pending;
  Meaning meaning;
};

enum class ScopeKind : std::uint8_t { Root, Imported, Instance, Component };

struct Scope {
  ScopeKind kind = ScopeKind::Root;
  /// "Operator.Replica"; empty for a file.
  std::string name;
  /// Where names that it lacks are looked up.
  Scope* parent = nullptr;
  /// For an instance of a module: the scope that asked for it.
  Scope* user = nullptr;
  /// The user's own text that gave rise to it, where errors inside the library are reported.
  Span origin;
  /// Whether a model may name it in a setting.
  bool is_public = true;
  /// Whether its `user` embeds it.
  bool is_embedded = false;
  const std::vector<syntax::Decl>* declarations = nullptr;
  typed::Component* component = nullptr;

  std::map<std::string, Symbol*> symbols;
  /// The members of imported enums, which any other name hides.
  std::map<std::string, Symbol*> imported_members;
  /// The modules that it embeds, whose members count as its own.
  std::vector<Symbol*> embedded;
  std::map<std::string, Symbol> ambiguous;
  std::vector<const syntax::Decl*> undecided_branches;
  /// Each `static if` that has an `embed` and is not yet decided, in the order of the text.
  std::vector<const syntax::Decl*> embedding_branches;
  /// Whether one of them had an error, so that nobody knows what names the scope has.
  bool has_broken_embedding = false;
  /// The declarations that each `static if` came to; null while it is being decided, or if that failed.
  std::map<const syntax::Decl*, const std::vector<syntax::Decl>*> chosen_branches;

  [[nodiscard]] std::string qualify(const std::string& member) const {
    return name.empty() ? member : name + "." + member;
  }
};

}  // namespace trawl::check
