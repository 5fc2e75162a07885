// A model as it was written. Types are expressions too, since a name can stand for either.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/source.h"

namespace trawl::syntax {

struct Name {
  std::string text;
  Span span;
};

enum class ExprKind : std::uint8_t {
  Number,
  Boolean,
  None,
  Name,
  Member,       // operands[0].name
  Index,        // operands[0][operands[1]]
  Call,         // operands[0](the rest), each with an entry in `labels`, which is empty if it has none
  Unary,        // `name` is the operator
  Binary,       // likewise
  Range,        // operands[0]..operands[1]
  Conditional,  // operands[0] ? operands[1] : operands[2]
  Quantifier,   // name(labels[0] in operands[0], …: the last operand)
  SetLiteral,
  SetFilter,  // {labels[0] in operands[0] where operands[1]}
  List,
  Try,
  OptionalType,
  ArrayType,
  SetType,
  QueueType,
  BagType,
  FallibleType,
};

struct Expr {
  ExprKind kind = ExprKind::None;
  Span span;
  Name name;
  std::int64_t number = 0;
  std::vector<Expr> operands;
  std::vector<Name> labels;
  std::size_t height = 1;
};

enum class StmtKind : std::uint8_t {
  Assign,    // operands[0] `text` operands[1]
  Let,       // name: type = operands[0]; with `else error_name blocks[0]` if there is a block
  Var,       // likewise, and the value is optional
  If,        // operands[0], and one or two blocks
  StaticIf,  // likewise
  StaticAssert,
  For,  // name in operands[0]
  While,
  Break,
  Continue,
  Return,
  Evaluate,  // a call, or `try` of one; with `else error_name blocks[0]` if there is a block
  Choose,    // name in operands[0] where operands[1]
  FairChoose,
  Either,
  Match,  // operands[0]; one block for each of `arms`
  Require,
  Assert,
  Yield,
  Await,
  Sleep,
  Inject,
  Restart,
  Note,  // `texts` and `operands` alternate; `name` is its tag, and `record` a call of that
  Bound,
};

struct MatchArm {
  /// None for `else`.
  std::vector<Name> members;
  std::vector<Name> bindings;
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  StmtKind kind = StmtKind::Yield;
  Span span;
  Name name;
  Name error_name;
  std::string text;
  std::optional<Expr> type;
  std::optional<Expr> record;
  std::vector<Expr> operands;
  std::vector<Block> blocks;
  std::vector<std::string> texts;
  std::vector<MatchArm> arms;
};

/// A parameter or a field. The `type` of a module's or a function's parameter may also be the word `type`,
/// `fn` or `component`.
struct Parameter {
  Name name;
  /// From the name to its end.
  Span span;
  Expr type;
  std::optional<Expr> default_value;
  /// Marked `var`: the function may change it for its caller.
  bool is_changeable = false;
  /// Written `fn(parameters) -> result`.
  bool has_signature = false;
  std::vector<Parameter> parameters;
  std::optional<Expr> result;
};

struct EnumMember {
  Name name;
  std::vector<Parameter> payload;
};

enum class DeclKind : std::uint8_t {
  Import,  // `text` is the path; `names` are taken from it
  Const,
  TypeAlias,
  Enum,
  Symmetric,  // `value` identities
  Ordered,
  Struct,
  Var,  // operands: what it mirrors, if anything
  Function,
  Event,
  Handler,  // on value(names) body
  Init,
  Start,      // on start body
  Action,     // operands: its `urgent when`, if it has one
  Component,  // its index is its parameter, if it has one
  Module,
  Instance,  // component name = value, or embed value: a call of a module
  Alias,     // the same, where the value is the path of something that exists
  StaticIf,  // value, members, else_members
  StaticAssert,
  Simplification,  // its body is one note
  Note,            // likewise
  Fault,
  Symbolic,
  Assume,
  AllowCut,
  Waive,
  Property,
  Variant,  // `names` holds the variant that it extends
  // Only in a variant.
  Setting,
  FaultTotal,      // `value` is a number
  ExpectViolated,  // by `names`, if `has_causes`
  ExpectHolds,     // when `value`, if there is one
  Override,
};

enum class PropertyForm : std::uint8_t {
  Invariant,
  Reachable,
  Step,
  Final,
  Eventually,
  AlwaysEventually,
  EventuallyAlways,
  LeadsTo,  // operands: the trigger, and the deadline if there is one
  Rate,     // operands: the most, and the window; `value` is what is counted
  Stops,    // `value` is what must stop; operands: the component that it is `by`, if there is one
};

struct Decl {
  DeclKind kind = DeclKind::Const;
  Span span;
  /// In a variant, it may have dots.
  Name name;
  /// A description, a reason or a path.
  std::string text;
  bool is_exported = false;
  bool is_hidden = false;
  bool is_distinct = false;
  bool is_strong = false;
  bool is_optional = false;
  bool is_urgent = false;
  bool is_routine = false;
  bool is_periodic = false;
  bool is_embedded = false;
  bool has_causes = false;
  PropertyForm form = PropertyForm::Invariant;
  /// Also a function's result.
  std::optional<Expr> type;
  /// Also an action's guard and a property's condition.
  std::optional<Expr> value;
  std::vector<Expr> operands;
  std::vector<Parameter> parameters;
  std::vector<Name> names;
  std::vector<EnumMember> enum_members;
  Block body;
  std::vector<Decl> members;
  std::vector<Decl> else_members;
};

struct File {
  SourcePtr source;
  std::vector<Decl> declarations;
};

/// Throws InputError, with an error for each declaration that has one.
File parse_file(const SourcePtr& source);
/// The whole of `source`, which must outlive the result, as one expression. Throws InputError.
Expr parse_lone_expression(const Source& source);

}  // namespace trawl::syntax
