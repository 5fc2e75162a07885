// A generated model. The printer turns it into Trawl text for the product; the naive checker runs it as it
// is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/harness/tree/type.h"

namespace harness {

/// The comments list a node's children, and say what its `number` is.
enum class Op : std::uint8_t {
  // Values.
  Literal,    // number: the value; `text` may name a constant
  Symbol,     // number: which symbolic value
  Default,    // `none`, or a field that a struct literal leaves out
  Record,     // the fields
  SetOf,      // the members
  List,       // the cells
  Variable,   // a place; number: which variable; children: keys and FieldNames
  Local,      // a place; number: the slot; children as for Variable
  FieldName,  // number: which field
  Read,       // place
  Field,      // struct; number: which field

  // What the text leaves implicit. Each prints as its child.
  Check,  // that a number fits the node's type
  Some,
  Unwrap,
  Fill,

  // Operators.
  Not,
  Negate,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Min,
  Max,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  And,
  Or,
  Implies,
  Conditional,
  Length,
  First,
  Stopped,
  Running,
  Expired,
  Old,
  Call,  // the arguments; number: which function
  Fresh,

  // Domains, which are sets; any other set is one too.
  WholeType,
  Between,  // lo, hi

  // Binders: domain, body; number: the slot that is bound.
  All,
  Any,
  Count,
  Sum,
  For,
  Choose,  // its body is a Require

  // Statements.
  Block,
  Let,     // place, value
  Var,     // place, value
  Assign,  // place, value
  Update,  // place, Check(Add or Subtract(Read(place), amount))
  Insert,  // place, member
  Remove,  // place, member
  Push,    // place, element
  Pop,     // place
  Clear,   // place
  If,      // condition, Block, Block
  Either,  // Blocks
  Return,  // the result, if any
  Require,
  Assert,
  Yield,
  Await,     // Yield, Require
  Inject,    // number: which fault
  Restart,   // the component's index, if any; number: which component
  Note,      // the holes, which are never evaluated
  Bound,     // `text`: the reason
  Start,     // place, and a duration or two bounds
  Stop,      // place
  Sleep,     // SetAlarm, Yield, Wake
  SetAlarm,  // duration
  Wake,
};

struct Node {
  Op op = Op::Block;
  /// Null for a statement.
  TypePtr type;
  std::vector<Node> children;
  std::int64_t number = 0;
  std::string text;

  [[nodiscard]] std::size_t index() const { return static_cast<std::size_t>(number); }
};

/// Code with its own locals. Each has a slot to itself, and the parameters come first.
struct Routine {
  std::size_t parameter_count = 0;
  std::vector<TypePtr> locals;
  /// In a component that has an index, slot 0 is that index.
  std::optional<std::size_t> component;
  Node body;
};

struct Component {
  /// Null for a single instance.
  TypePtr index;
};

struct Variable {
  /// That of a component with an index is an array over the instances.
  TypePtr type;
  std::optional<std::size_t> component;
  bool is_constant = false;
  /// Gives the value for one instance.
  Routine initialiser;
};

struct Function {
  Routine code;
  /// Null if it returns nothing.
  TypePtr result;
  bool has_effects = false;
  bool yields = false;
};

struct Action {
  std::string name;
  Routine code;
  /// Uses the locals of `code`.
  Node guard;
  bool is_strong = false;
  bool is_optional = false;
  bool is_urgent = false;
};

enum class Claim : std::uint8_t {
  Invariant,
  Reachable,
  Step,
  Final,
  Eventually,
  AlwaysEventually,
  EventuallyAlways,
  LeadsTo,
  Within,
  Rate,
};

struct Property {
  std::string name;
  Claim claim = Claim::Invariant;
  /// Its body is the condition, or the goal.
  Routine code;
  /// For LeadsTo and Within.
  Node trigger;
  /// The deadline of Within, or the window of Rate.
  Node duration;
  /// For Rate: at most `limit` starts of the action with this name.
  std::string action;
  std::size_t limit = 0;
};

struct Model {
  /// Enums, symmetric types and structs.
  std::vector<TypePtr> types;
  std::vector<std::int64_t> constants;
  /// The range of each symbolic value.
  std::vector<TypePtr> symbols;
  std::vector<Routine> assumptions;
  std::vector<std::int64_t> fault_budgets;
  std::vector<Component> components;
  std::vector<Variable> variables;
  /// Each calls only those before it.
  std::vector<Function> functions;
  Routine init;
  std::vector<Action> actions;
  std::vector<Property> properties;
  /// The starts of the reasons of the cuts that are allowed.
  std::vector<std::string> allowed_cuts;

  /// Null outside a component, and in one that has a single instance.
  [[nodiscard]] TypePtr index_of(std::optional<std::size_t> component) const {
    return component ? components[*component].index : nullptr;
  }
};

}  // namespace harness
