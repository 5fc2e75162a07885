// A generated model. The printer turns it into Trawl text for the product; the naive checker runs it as it
// is.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/harness/tree/type.h"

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
  FairChoose,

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

/// The places that can give a constant, a parameter or a budget its value. Each wins over those before it.
enum class Layer : std::uint8_t { Declaration, Argument, BaseVariant, Variant, CommandLine };

/// What the text says of a value. Only the last layer says what the naive checker uses; the others mislead.
struct Setting {
  std::map<Layer, std::int64_t> layers;

  [[nodiscard]] std::int64_t value() const { return layers.rbegin()->second; }
};

/// A parameter of the module that holds a component. Some of the component's literals are written as its
/// name.
struct Parameter {
  Setting setting;
  /// If set, the embedding module has a parameter of the same name, which `setting` reaches, and passes this
  /// much more on.
  std::optional<std::int64_t> offset;
};

/// How the text spells a component, which changes nothing about what it does.
enum class Wrapping : std::uint8_t {
  None,
  Module,
  /// In a module that another embeds.
  Embedded,
};

struct Component {
  /// Null for a single instance.
  TypePtr index;
  Wrapping wrapping = Wrapping::None;
  std::vector<Parameter> parameters;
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
  bool is_periodic = false;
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
  Stops,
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
  /// For Rate: at most `limit` starts of the action with this name. For Stops: finitely many.
  std::string action;
  std::size_t limit = 0;
};

struct Model {
  /// Enums, structs, and symmetric and ordered types.
  std::vector<TypePtr> types;
  std::vector<Setting> constants;
  /// The range of each symbolic value.
  std::vector<TypePtr> symbols;
  std::vector<Routine> assumptions;
  std::vector<Setting> fault_budgets;
  /// The most faults in all, if some layer says so.
  Setting fault_total;
  std::vector<Component> components;
  std::vector<Variable> variables;
  /// Each calls only those before it.
  std::vector<Function> functions;
  Routine init;
  std::vector<Action> actions;
  std::vector<Property> properties;
  /// The starts of the reasons of the cuts that are allowed.
  std::vector<std::string> allowed_cuts;

  [[nodiscard]] bool has_fault_total() const { return !fault_total.layers.empty(); }

  /// A total replaces the budgets of the layers under it.
  [[nodiscard]] std::int64_t budget_of(std::size_t fault) const {
    const auto [layer, own] = *fault_budgets[fault].layers.rbegin();
    if (!has_fault_total()) {
      return own;
    }
    const auto [total_layer, total] = *fault_total.layers.rbegin();
    return layer < total_layer ? total : std::min(own, total);
  }

  /// Null outside a component, and in one that has a single instance.
  [[nodiscard]] TypePtr index_of(std::optional<std::size_t> component) const {
    return component ? components[*component].index : nullptr;
  }
};

}  // namespace harness
