// Checks the types, expressions and statements of one declaration, and builds their typed tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/check/resolver.h"

namespace trawl::check {

struct ParameterShape {
  std::string name;
  bool has_default = false;
};

/// For each argument of `call`, the position of its parameter.
std::vector<std::size_t> match_arguments(const syntax::Expr& call,
                                         const std::vector<ParameterShape>& parameters,
                                         const std::string& callee);
/// `type` may be null, or no enum.
std::optional<Meaning> find_enum_member(const Type* type, const std::string& name);
/// "a function", "a type" and so on.
std::string describe(const Meaning& meaning);
const Type* within_limits(const Type* type, Span span);
void require_copyable(const Type* type, Span span);
void require_key(const Type* type, Span span);
/// Whether the symbol, which may be null, can stand for a type.
bool may_be_type(const Symbol* symbol);
/// "type", "fn" or "component" for a parameter that is declared so; else empty.
std::string static_kind(const syntax::Parameter& parameter);

/// Methods throw CheckError. A block records the errors of its statements first, so that a run finds several.
class BodyChecker {
 public:
  BodyChecker(Resolver& resolver, Scope& scope);

  // check_type.cpp
  const Type* type(const syntax::Expr& text);
  const Type* copyable_type(const syntax::Expr& text);
  /// A component stands for the type of its index, and is then the meaning's `handle`.
  Meaning type_or_handle(const syntax::Expr& text);
  /// Declares the parameters of an action, a property or a component.
  std::vector<const typed::Local*> countable_parameters(const std::vector<syntax::Parameter>& parameters);

  // check_constant.cpp
  /// Checked but not evaluated. A null `type` is inferred.
  ExprPtr constant_expression(const syntax::Expr& text, const Type* type);
  ExprPtr evaluate(const ExprPtr& expr);
  ExprPtr constant(const syntax::Expr& text, const Type* type);
  std::int64_t constant_within(const syntax::Expr& text, std::int64_t lo, std::int64_t hi,
                               const std::string& what);
  /// The constant that a variable starts at: with an `index`, an array with one `cell` for each of its
  /// values.
  ExprPtr initial_value(const syntax::Expr& text, const Type* cell, const typed::Local* index);
  /// The words of a note whose holes are constants and components.
  std::string constant_text(const syntax::Stmt& note);
  ir::DeclaredNote declared_note(const syntax::Stmt& text);
  void static_assertion(const syntax::Expr& condition, const std::string& message);

  // check_generic.cpp
  /// Whether a function's parameter takes a component, a type or a function.
  bool is_static(const syntax::Parameter& parameter);
  /// The argument of such a parameter, of a function or a module.
  Meaning static_argument(const syntax::Parameter& parameter, const syntax::Expr& text);
  /// Requires that the function given for `parameter` can be called as its signature says.
  void require_signature(const syntax::Parameter& parameter, const Meaning& given, Span argument);

  // check_name.cpp
  /// `expected`, which may be null, decides literals and bare members of enums. It is not enforced.
  Meaning meaning(const syntax::Expr& text, const Type* expected = nullptr);

  // check_expression.cpp
  /// `user`, such as "a guard", is what must be pure.
  ExprPtr pure_condition(const syntax::Expr& text, const std::string& user);
  ExprPtr pure_duration(const syntax::Expr& text, const std::string& user);
  void allow_old() { allows_old_ = true; }
  [[nodiscard]] const typed::Effects& effects() const { return effects_; }

  // check_note.cpp
  typed::Stmt note(const syntax::Stmt& text);
  /// Null unless a hole or an argument of a note is a component.
  const Scope* component_in(const syntax::Expr& hole);
  /// The name that such a hole shows.
  std::optional<std::string> component_name(const syntax::Expr& hole);

  // check_statement.cpp
  void signature(Routine& routine);
  void function(Routine& routine);
  typed::Block action_body(const syntax::Block& text);
  typed::Block init_body(const syntax::Block& text);

 private:
  /// Forgets, when it dies, the locals that were declared and the purity that was demanded while it lived.
  class Region {
   public:
    explicit Region(BodyChecker& checker, std::string pure_user = "");
    ~Region();
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;

   private:
    BodyChecker& checker_;
    std::size_t local_count_;
    std::size_t region_start_;
    std::string pure_user_;
    std::optional<std::size_t> constant_floor_;
  };

  /// Counts one node of the tree, and one level of nesting while it lives.
  class Node {
   public:
    Node(BodyChecker& checker, Span span);
    ~Node() { --checker_.depth_; }
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

   private:
    Resolver::Nested nested_;
    BodyChecker& checker_;
  };

  struct NamedLocal {
    syntax::Name name;
    /// Null when its declaration had an error.
    const typed::Local* local = nullptr;
    /// Set instead of `local` for a component, a type or a function that a generic function was given.
    const Meaning* binding = nullptr;
    const syntax::Parameter* parameter = nullptr;
  };

  // check_type.cpp
  const Type* container_type(const syntax::Expr& text);
  const Type* key_type(const syntax::Expr& text);

  // check_name.cpp
  const typed::Local* new_local(typed::Local local);
  const typed::Local* declare(const syntax::Name& name, typed::Local local);
  [[nodiscard]] const NamedLocal* find_local(const std::string& name) const;
  Meaning name_meaning(const syntax::Name& name, const Type* expected);
  Meaning symbol_meaning(Symbol& symbol, Span use, const ExprPtr& instance);
  Meaning member_meaning(const Meaning& owner, const syntax::Expr& text);
  Meaning scope_member(const Meaning& owner, const syntax::Expr& text);
  /// A component, with the index of the instance if it has one.
  std::pair<const typed::Component*, std::vector<ExprPtr>> one_instance(const syntax::Expr& text);
  ExprPtr value_member(const ExprPtr& owner, const syntax::Expr& text);
  Meaning index_meaning(const syntax::Expr& text);
  /// May hold timers, be symbolic, or be a call that gives nothing.
  ExprPtr to_expression(const Meaning& meaning, Span span);
  [[noreturn]] void reject_unknown(const syntax::Name& name, const Type* expected);
  void require_not_constant(Span span, const std::string& what) const;

  // check_expression.cpp
  ExprPtr compound(const syntax::Expr& text, const Type* expected);
  /// A value that can be copied. It may be symbolic.
  ExprPtr operand(const syntax::Expr& text, const Type* expected = nullptr);
  ExprPtr value_as(const syntax::Expr& text, const Type* target);
  /// The same, where one value may fill an array.
  ExprPtr filling(const syntax::Expr& text, const Type* target);
  /// With a type of its own, for a declaration that gives none.
  ExprPtr inferred(const syntax::Expr& text);
  ExprPtr number(const syntax::Expr& text);
  ExprPtr condition(const syntax::Expr& text);
  ExprPtr binary(const syntax::Expr& text);
  ExprPtr arithmetic(typed::Operator op, Span span, const ExprPtr& left, const ExprPtr& right);
  ExprPtr ordering(typed::Operator op, const syntax::Expr& text);
  ExprPtr equality(typed::Operator op, const syntax::Expr& text);
  ExprPtr conditional(const syntax::Expr& text, const Type* expected);
  /// Checks both operands. The one with a type of its own goes first, and gives its type to a literal in the
  /// other.
  std::pair<ExprPtr, ExprPtr> operand_pair(const syntax::Expr& left, const syntax::Expr& right,
                                           const Type* expected);
  bool needs_expected_type(const syntax::Expr& text);

  // check_collection.cpp
  typed::Domain domain(const syntax::Expr& text, const Type* expected_element = nullptr);
  typed::Domain listed_domain(const syntax::Expr& text, const Type* expected_element);
  typed::Binder binder(const syntax::Name& name, const syntax::Expr& domain_text);
  ExprPtr membership(const syntax::Expr& text);
  ExprPtr quantifier(const syntax::Expr& text);
  ExprPtr set_literal(const syntax::Expr& text, const Type* expected);
  ExprPtr set_filter(const syntax::Expr& text, const Type* expected);
  ExprPtr list_literal(const syntax::Expr& text, const Type* expected);
  const Type* set_over(const Type* key, Span span);

  // check_call.cpp
  ExprPtr call(const syntax::Expr& text, const Type* expected);
  ExprPtr call_meaning(const Meaning& callee, const syntax::Expr& text);
  ExprPtr finish_call(Routine& routine, typed::Expr call);
  ExprPtr construct(const Type* type, const syntax::Expr& text, bool is_payload);
  bool names_builtin(const syntax::Expr& callee);
  ExprPtr call_builtin(const syntax::Expr& text, const Type* expected);
  ExprPtr call_fresh(const syntax::Expr& text);
  ExprPtr call_merge(const syntax::Expr& text, const Type* expected);
  ExprPtr call_method(const ExprPtr& receiver, const syntax::Expr& text);
  std::vector<ExprPtr> duration(const syntax::Expr& text);
  /// Records that the code has the effect `what`, or rejects it where the code must be pure.
  void do_impure(Span span, const std::string& what);
  void do_yield(Span span);
  void do_store(const typed::Expr& target);

  // check_reduction.cpp
  static bool is_reduction_builtin(const std::string& name);
  ExprPtr call_reduction_builtin(const syntax::Expr& text);
  bool reduces(const syntax::Expr& call);
  bool only_affects(const syntax::Expr& call);

  // check_argument.cpp
  ExprPtr call_function(const Meaning& callee, const syntax::Expr& text);
  /// A call, with its operands, of a function that has `var` parameters.
  ExprPtr call_changing(Routine& routine, typed::Expr call);
  /// The same place, with each index that could change evaluated now into a local, by statements added to
  /// `out`.
  ExprPtr pinned(const ExprPtr& place, typed::Block& out);

  // check_generic.cpp
  Routine& specialise(Routine& generic, const syntax::Expr& call, const std::vector<std::size_t>& positions);
  void declare_bindings(const Routine& routine);
  bool names_static_parameter(const syntax::Expr& path);
  /// Like `meaning`, for a path that will be checked again later, and must count towards the size limit only
  /// once.
  Meaning uncounted_meaning(const syntax::Expr& path);
  /// Whether the two sides are the same component or type, or an absent parameter and `none`. Nothing when
  /// they are values.
  std::optional<bool> static_equality(const syntax::Expr& left, const syntax::Expr& right);

  // check_statement.cpp
  typed::Block block(const syntax::Block& text);
  typed::Block loop_body(const syntax::Block& text);
  void statement(const syntax::Stmt& text, typed::Block& out);
  void control_statement(const syntax::Stmt& text, typed::Block& out);
  void effect_statement(const syntax::Stmt& text, typed::Block& out);
  void local_declaration(const syntax::Stmt& text, typed::Block& out);
  typed::Stmt assignment(const syntax::Stmt& text);
  typed::Stmt return_statement(const syntax::Stmt& text);
  typed::Stmt choose(const syntax::Stmt& text);
  void restart(const syntax::Stmt& text, typed::Block& out);

  // check_outcome.cpp
  /// Binds `value` to a new local without a name.
  ExprPtr hold(const ExprPtr& value, typed::Block& out);
  ExprPtr try_expression(const syntax::Expr& text);
  /// Gives the call's value, if it has one, or returns its error.
  ExprPtr leave_on_error(const ExprPtr& call, Span span);
  /// The operand of a `return`, as the function's result.
  ExprPtr returned(const syntax::Expr& text);
  void handle_error(const syntax::Stmt& text, typed::Block& out);
  ExprPtr unwrap_or_leave(const syntax::Stmt& text, typed::Block& out);
  void match(const syntax::Stmt& text, typed::Block& out);
  typed::Block bind_payload(const ExprPtr& subject, std::int64_t member, const syntax::MatchArm& arm);

  Resolver& resolver_;
  Scope& scope_;
  model::TypeTable& types_;
  std::vector<NamedLocal> locals_;
  /// Where the locals of the innermost region start.
  std::size_t region_start_ = 0;
  /// What is being checked, such as "a guard", if it must be pure; else empty.
  std::string pure_user_;
  /// Set in a constant, which may use only the locals from this one on.
  std::optional<std::size_t> constant_floor_;
  const typed::Local* constant_index_ = nullptr;
  const typed::Function* function_ = nullptr;
  typed::Effects effects_;
  bool allows_old_ = false;
  bool in_init_ = false;
  bool had_error_ = false;
  std::size_t loop_depth_ = 0;
  std::size_t depth_ = 0;
  std::size_t deepest_ = 0;
  std::size_t size_ = 0;
};

/// Whether no path falls off the end of the block.
bool always_leaves(const typed::Block& block);

}  // namespace trawl::check
