#include "tests/differential/harness/naive/operators.h"

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>
#include <utility>

namespace harness::naive {
namespace {

using Wide = __int128;

Value truth(bool holds) {
  return {holds ? 1 : 0};
}

std::optional<Value> narrow(Wide number) {
  if (number < std::numeric_limits<std::int64_t>::min() ||
      number > std::numeric_limits<std::int64_t>::max()) {
    return std::nullopt;
  }
  return Value{static_cast<std::int64_t>(number)};
}

std::optional<Value> on_numbers(Op op, Wide a, Wide b) {
  switch (op) {
    case Op::Add:
      return narrow(a + b);
    case Op::Subtract:
      return narrow(a - b);
    case Op::Multiply:
      return narrow(a * b);
    case Op::Divide:
      return b == 0 ? std::nullopt : narrow(a / b);
    case Op::Remainder:
      return b == 0 ? std::nullopt : narrow(a % b);
    case Op::Min:
      return narrow(std::min(a, b));
    case Op::Max:
      return narrow(std::max(a, b));
    case Op::Less:
      return truth(a < b);
    case Op::LessEqual:
      return truth(a <= b);
    case Op::Greater:
      return truth(a > b);
    case Op::GreaterEqual:
      return truth(a >= b);
    default:
      throw std::logic_error("not an operator");
  }
}

/// The first operand is the domain, and the rest are the body's values.
std::optional<Value> quantify(Op op, const Values& operands) {
  Wide total = 0;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    total += operands[i].number;
  }
  if (op == Op::All) {
    return truth(total == static_cast<Wide>(operands.size() - 1));
  }
  return op == Op::Any ? truth(total > 0) : narrow(total);
}

bool fits(const Value& value, const Type& type) {
  return type.kind != Kind::Range || (type.lo <= value.number && value.number <= type.hi);
}

}  // namespace

std::optional<Value> compute(const Node& node, Values operands) {
  switch (node.op) {
    case Op::Literal:
    case Op::FieldName:
      return Value{node.number};
    case Op::Default:
      return default_value(*node.type);
    case Op::Record:
    case Op::List:
    case Op::Some:
    case Op::Variable:
    case Op::Local:
      return Value{0, std::move(operands)};
    case Op::SetOf: {
      const std::set<Value> members(operands.begin(), operands.end());
      return Value{0, Values(members.begin(), members.end())};
    }
    case Op::Fill:
      return Value{0, Values(default_value(*node.type).items.size(), operands[0])};
    case Op::WholeType:
      return Value{0, numbers_between(node.type->key->lo, node.type->key->hi)};
    case Op::Between:
      return Value{0, numbers_between(operands[0].number, operands[1].number)};
    case Op::Field:
      return operands[0].items[node.index()];
    case Op::Check:
      return fits(operands[0], *node.type) ? std::optional(operands[0]) : std::nullopt;
    case Op::Unwrap:
    case Op::First:
      return operands[0].items.empty() ? std::nullopt : std::optional(operands[0].items.front());
    case Op::Length:
      return narrow(operands[0].items.size());
    case Op::Not:
      return truth(operands[0].number == 0);
    case Op::Negate:
      return narrow(-static_cast<Wide>(operands[0].number));
    case Op::Equal:
      return truth(operands[0] == operands[1]);
    case Op::NotEqual:
      return truth(operands[0] != operands[1]);
    case Op::In:
      return truth(std::ranges::count(operands[1].items, operands[0]) > 0);
    case Op::Stopped:
      return truth(operands[0].number == timer_stopped);
    case Op::Running:
      return truth(operands[0].number > 0);
    case Op::Expired:
      return truth(operands[0].number == 0);
    case Op::All:
    case Op::Any:
    case Op::Count:
    case Op::Sum:
      return quantify(node.op, operands);
    case Op::Block:
    case Op::For:
    case Op::Await:
    case Op::Sleep:
      return Value{};
    default:
      return on_numbers(node.op, operands.at(0).number, operands.at(1).number);
  }
}

}  // namespace harness::naive
