// Scopes, and the meanings of the names in them. Modules are instantiated here, as their names are used.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/check/errors.h"
#include "model/check/overrides.h"
#include "model/check/scope.h"
#include "model/syntax/files.h"

namespace trawl::check {

class Indexer;

/// Something that a variant or -D may set.
struct Settable {
  const Type* type = nullptr;
  model::Bound bound;
  /// Whether reports list it. The library's own defaults would drown the rest.
  bool is_notable = true;
};

/// For `is_read` and `is_used`, which ask whether another file has a name, such as "Pods.Object.version".
struct Mentions {
  /// Those for which it is true, as far as the passes before this one found.
  std::set<std::string> known;
  /// Each with a file that has it, and with the file that asks.
  std::set<std::pair<std::string, const Source*>> found;
  std::map<std::string, const Source*> asked;

  bool ask(const std::string& name, Span asker);
  /// Those for which this pass found it to be true.
  [[nodiscard]] std::set<std::string> answers() const;
};

/// Methods throw CheckError unless they say otherwise.
class Resolver {
 public:
  Resolver(const syntax::Files& files, const Overrides& overrides, typed::Model& model, Indexer& indexer);

  [[nodiscard]] typed::Model& model() { return model_; }
  [[nodiscard]] model::TypeTable& types() { return *model_.types; }
  [[nodiscard]] Indexer& indexer() { return indexer_; }
  [[nodiscard]] Mentions& field_reads() { return field_reads_; }
  /// These count the library's text too, and are collected only for a reduced model.
  [[nodiscard]] Mentions& name_uses() { return name_uses_; }
  void note_use(const std::string& owner, const std::string& name, Span use);
  /// Work for the end of the pass, when every event has its handlers.
  [[nodiscard]] std::deque<std::function<void()>>& postponed() { return postponed_; }
  [[nodiscard]] Scope& root() { return *root_; }
  /// The scopes of the user's own files that are imported.
  [[nodiscard]] std::vector<Scope*> imported_scopes() const;
  [[nodiscard]] Scope& scope_of(const typed::Component& component) {
    return *component_scopes_.at(&component);
  }

  /// Among the scope's own names; null if it is not there. When `library_asks`, they include what a module of
  /// the library that a user's module embeds does not export.
  Symbol* find_member(Scope& scope, const std::string& name, bool library_asks = false);
  /// Outwards from the scope; null if it is nowhere.
  Symbol* find(Scope& scope, const std::string& name);
  const Meaning& resolve(Symbol& symbol, Span use);
  /// The function, with its body checked.
  const typed::Function& checked(Routine& routine, Span call);
  /// The declarations that a `static if` comes to.
  const std::vector<syntax::Decl>& branch_of(Scope& scope, const syntax::Decl& decl);
  void add_handler(Scope& scope, const syntax::Decl& decl);
  /// A generic function with these arguments, and with its body checked.
  Routine& specialised(Routine& generic, std::map<const syntax::Parameter*, Meaning> bindings, Span call);

  [[nodiscard]] const std::map<std::string, Settable>& settables() const { return settables_; }
  [[nodiscard]] const std::vector<std::string>& overridable_functions() const { return overridable_; }
  /// Whether a `static if` left out the declaration of this qualified name, or of what it belongs to.
  [[nodiscard]] bool is_dormant(const std::string& name) const;
  /// Whether a `static if` left out an `embed` that might have brought this qualified name.
  [[nodiscard]] bool may_be_embedded(const std::string& name) const;

  /// Runs `work` and records its error, if it has one, instead of throwing. Returns whether it had none.
  bool attempt(const Scope& scope, const std::function<void()>& work);
  [[nodiscard]] const std::vector<Diagnostic>& errors() const { return errors_; }

  /// Counts one level of the checker's own recursion while it lives, and refuses too many.
  class Nested {
   public:
    Nested(Resolver& resolver, Span span);
    ~Nested() { --resolver_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Resolver& resolver_;
  };

 private:
  // resolver.cpp
  Scope& open_scope(Scope scope);
  Scope& scope_of(const syntax::File& file);
  Symbol* find_member(Scope& scope, const std::string& name, bool library_asks,
                      std::set<const Scope*>& searched);
  void declare_all(Scope& scope, const std::vector<syntax::Decl>& declarations);
  void declare(Scope& scope, const syntax::Decl& decl);
  void declare_import(Scope& scope, const syntax::Decl& decl);
  Symbol& add_symbol(Scope& scope, Symbol symbol);

  // embedding.cpp
  Symbol* find_embedded(Scope& scope, const std::string& name, bool library_asks,
                        std::set<const Scope*>& searched);
  /// Whether the symbol's qualified name leads to it, rather than to one that hides it or to several.
  bool owns_its_name(const Symbol& symbol);

  // blame.cpp
  void record_error(const Scope& scope, const CheckError& error);

  // resolve_symbol.cpp
  Meaning define(Symbol& symbol);
  Meaning define_constant(Symbol& symbol, const Type* type, const syntax::Expr& value, Scope& value_scope);
  Meaning define_enum(Symbol& symbol);
  Meaning define_identities(Symbol& symbol);
  Meaning define_variable(Symbol& symbol);
  Meaning define_fault(Symbol& symbol);
  Meaning define_symbolic(Symbol& symbol);
  Meaning define_function(Symbol& symbol);
  Meaning define_component(Symbol& symbol);
  Meaning define_instance(Symbol& symbol);
  Meaning define_alias(Symbol& symbol);
  Meaning define_distinct(Symbol& symbol);
  Meaning define_parameter(Symbol& symbol);
  const Type* define_struct(Scope& scope, std::string name, const std::vector<syntax::Parameter>& fields,
                            Span span);
  Routine& new_routine(Scope& scope, const syntax::Decl& decl, std::string name);
  /// The value that a variant or -D gives the symbol, if one does.
  const syntax::Expr* setting_for(const Symbol& symbol);
  bool is_settable(const Symbol& symbol);
  void record_settable(const Symbol& symbol, const Type* type, model::BoundKind kind, std::string value);

  const syntax::Files& files_;
  const Overrides& overrides_;
  typed::Model& model_;
  Indexer& indexer_;
  Mentions field_reads_;
  Mentions name_uses_;
  std::deque<std::function<void()>> postponed_;
  std::deque<Scope> scopes_;
  std::deque<Symbol> symbols_;
  std::deque<Routine> routines_;
  std::map<const syntax::File*, Scope*> file_scopes_;
  std::map<const typed::Component*, Scope*> component_scopes_;
  std::map<std::string, Settable> settables_;
  std::vector<std::string> overridable_;
  std::vector<std::string> dormant_;
  /// The names of the scopes in which an `embed` of a module was left out.
  std::vector<std::string> dormant_embedders_;
  std::vector<Diagnostic> errors_;
  /// The user's call of a generic function of the library, while that is checked.
  Span generic_call_;
  /// The user's texts that have been blamed for an error inside the library.
  std::set<std::pair<const Source*, std::uint32_t>> blamed_;
  std::size_t depth_ = 0;
  Scope* root_ = nullptr;
};

/// Whether text outside the library may name the symbol.
bool is_visible_to_users(const Symbol& symbol);
/// Whether the declarations have an `embed` of this kind, in any branch of a `static if`.
bool has_embedding(const std::vector<syntax::Decl>& declarations, syntax::DeclKind kind);
[[noreturn]] void reject_ambiguous(const Symbol& symbol, Span use);
/// For a member that the library's `user` scope needs of a component, and that it lacks.
[[noreturn]] void reject_lacking(const Scope& user, const Meaning& component, const syntax::Name& member);
[[noreturn]] void reject_duplicate(const syntax::Name& first, const syntax::Name& second);

/// Rejects the second of two equal names.
class UniqueNames {
 public:
  void add(const syntax::Name& name);

 private:
  std::map<std::string, syntax::Name> seen_;
};

}  // namespace trawl::check
