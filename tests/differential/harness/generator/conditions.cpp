#include "tests/differential/harness/generator/expressions.h"

namespace harness {
namespace {

Op random_relation(Random& random) {
  return random.pick({Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::Equal, Op::NotEqual});
}

}  // namespace

Node Expressions::condition(int depth) {
  if (depth > 0 && random_.percent(35)) {
    const Op op = random_.pick({Op::And, Op::And, Op::Or, Op::Or, Op::Implies, Op::Not});
    return op == Op::Not ? logic(op, {condition(depth - 1)})
                         : logic(op, {condition(depth - 1), condition(depth - 1)});
  }
  if (depth > 0 && random_.percent(20)) {
    return quantifier(random_.pick({Op::All, Op::Any}), depth);
  }
  for (int attempt = 0; attempt < 8; ++attempt) {
    if (const std::optional<Node> found = test(depth); found && !is_vacuous(*found)) {
      return *found;
    }
  }
  return constant(bool_type());
}

Node Expressions::quantifier(Op op, int depth) {
  const Node values = pure().domain(depth - 1);
  Scope inner = scope_.pure();
  const std::size_t slot = inner.declare(values.type->key).index();
  Expressions body(draft_, inner);
  const TypePtr type = op == Op::All || op == Op::Any ? bool_type() : int_type();
  return numbered_node(op, type, slot,
                       {values, op == Op::Sum ? body.number(depth - 1) : body.condition(depth - 1)});
}

std::optional<Node> Expressions::test(int depth) {
  if (scope_.symbols && !draft_.model.symbols.empty() && random_.percent(15)) {
    const Node other = random_.percent(25) ? linear() : pure().without_symbols().number(0);
    return logic(random_relation(random_), {linear(), other});
  }
  if (draft_.style.profile == Profile::Timed && random_.percent(25)) {
    const std::optional<Node> timer = readable(of_kind(Kind::Timer), depth);
    return timer ? std::optional(logic(random_.pick({Op::Stopped, Op::Running, Op::Expired}), {*timer}))
                 : timer;
  }
  if (scope_.symbols) {
    return without_symbols().test(depth);
  }
  switch (random_.below(12)) {
    case 0:
    case 1: {
      const std::optional<Node> flag = readable(of_kind(Kind::Bool), depth);
      return flag && random_.percent(50) ? logic(Op::Not, {*flag}) : flag;
    }
    case 2:
    case 3:
      return logic(random_relation(random_), {number(depth), number(depth - 1)});
    case 4: {
      const std::optional<Node> members = readable(of_kind(Kind::Set), depth);
      if (!members || !can_make(*members->type->key)) {
        return std::nullopt;
      }
      return logic(Op::In, {unconverted(members->type->key, depth), *members});
    }
    case 5:
      return look_inside(depth);
    case 6: {
      const auto is_test = [](const Function& f) { return f.result && f.result->kind == Kind::Bool; };
      return depth > 0 ? call(is_test, depth) : std::nullopt;
    }
    default:
      return comparison(depth);
  }
}

std::optional<Node> Expressions::comparison(int depth) {
  const std::optional<Node> left = readable([&](const Type& type) { return can_make(type); }, depth);
  if (!left) {
    return std::nullopt;
  }
  const TypePtr& type = left->type;
  const Op op =
      type->kind == Kind::Ordered ? random_relation(random_) : random_.pick({Op::Equal, Op::NotEqual});
  if (type->kind == Kind::Optional && can_make(*type->element) && random_.percent(50)) {
    return logic(op, {*left, {Op::Some, type, {unconverted(type->element, depth)}}});
  }
  return logic(op, {*left, unconverted(type, depth - 1)});
}

/// Tests the head of a queue, or the value of an optional.
std::optional<Node> Expressions::look_inside(int depth) {
  const auto may_be_empty = [](const Type& type) {
    return type.kind == Kind::Queue ||
           (type.kind == Kind::Optional && (type.element->kind == Kind::Struct || type.element->is_number()));
  };
  const std::optional<Node> box = readable(may_be_empty, depth);
  if (!box) {
    return std::nullopt;
  }
  const bool is_queue = box->type->kind == Kind::Queue;
  Node inside{is_queue ? Op::First : Op::Unwrap, box->type->element, {*box}};
  if (inside.type->kind == Kind::Struct) {
    const std::size_t field = random_.below(inside.type->fields.size());
    inside = numbered_node(Op::Field, inside.type->fields[field], field, {inside});
  }
  if (!can_make(*inside.type)) {
    return std::nullopt;
  }
  const Op op = inside.type->is_number() ? Op::LessEqual : Op::Equal;
  const Node compared = logic(op, {inside, unconverted(inside.type, depth - 1)});
  const Node present = is_queue ? logic(Op::Greater, {arithmetic(Op::Length, {*box}), integer(0)})
                                : logic(Op::NotEqual, {*box, {Op::Default, box->type}});
  return draft_.careless() ? compared : logic(random_.pick({Op::And, Op::Implies}), {present, compared});
}

Node Expressions::linear() {
  const auto symbol = [&] {
    return numbered_node(Op::Symbol, int_type(), random_.below(draft_.model.symbols.size()));
  };
  switch (random_.below(8)) {
    case 0:
      return arithmetic(random_.pick({Op::Add, Op::Subtract}), {symbol(), symbol()});
    case 1:
      return arithmetic(Op::Multiply, {integer(2), symbol()});
    case 2:
      return arithmetic(Op::Add, {symbol(), pure().without_symbols().number(0)});
    default:
      return symbol();
  }
}

Node Expressions::duration() {
  const std::vector<TypePtr>& symbols = draft_.model.symbols;
  if (!symbols.empty() && random_.percent(55)) {
    const Node symbol = numbered_node(Op::Symbol, int_type(), random_.below(symbols.size()));
    if (draft_.careless()) {
      return linear();
    }
    return random_.percent(20) ? arithmetic(Op::Add, {symbol, integer(1)}) : symbol;
  }
  if (random_.percent(15)) {
    // A duration has no range to check: a negative upper bound only makes `lo..hi` empty.
    const Node computed = pure().value(range_type(draft_.careless() ? -1 : 0, 3), 1);
    return computed.op == Op::Check ? computed.children[0] : computed;
  }
  return integer(random_.pick({0, 1, 1, 2, 2, 3, 4}));
}

}  // namespace harness
