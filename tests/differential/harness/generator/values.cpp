#include "tests/differential/harness/generator/expressions.h"
#include "tests/differential/harness/tree/printer.h"

namespace harness {
namespace {

bool is_small_number(const Type& type) {
  return type.kind == Kind::Int || (type.kind == Kind::Range && type.is_small());
}

}  // namespace

Node Expressions::constant(const TypePtr& type) {
  if (type->kind == Kind::Int) {
    return integer(random_.between(-1, 3));
  }
  if (!type->is_small()) {
    return literal(type, random_.pick({type->lo, type->hi / 3, type->hi}));
  }
  Node node = literal(type, random_.between(type->lo, type->hi));
  const std::vector<Setting>& constants = draft_.model.constants;
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (type->kind == Kind::Range && constants[i].value() == node.number) {
      node.text = constant_name(i);
    }
  }
  return node;
}

Node Expressions::value(const TypePtr& type, int depth) {
  if (scope_.symbols) {
    return without_symbols().value(type, depth);
  }
  if (type->kind != Kind::Optional && depth > 0 && draft_.careless()) {
    if (const std::optional<Node> optional = readable(same_as(optional_type(type)), depth)) {
      return {Op::Unwrap, type, {*optional}};
    }
  }
  if (type->kind == Kind::Optional && can_make(*type->element) && random_.percent(60)) {
    const TypePtr& element = type->element;
    return {Op::Some,
            type,
            {element->kind == Kind::Range ? in_range(element, depth) : unconverted(element, depth)}};
  }
  return type->kind == Kind::Range ? in_range(type, depth) : unconverted(type, depth);
}

Node Expressions::other_value(const Node& place) {
  const Node first = value(place.type, 2);
  return looks_alike(first, read(place)) ? value(place.type, 2) : first;
}

Node Expressions::in_range(const TypePtr& type, int depth) {
  if (depth >= 0 && random_.percent(30)) {
    const auto fits = [&](const Type& other) {
      return other.kind == Kind::Range && other.lo >= type->lo && other.hi <= type->hi;
    };
    if (const std::optional<Node> copy = readable(fits, depth)) {
      return *copy;
    }
  }
  if (depth <= 0 || !type->is_small() || random_.percent(50)) {
    return constant(type);
  }
  const Node any = number(depth);
  if (draft_.careless()) {
    return checked(type, any);
  }
  if (random_.percent(50)) {
    return arithmetic(Op::Max, {integer(type->lo), arithmetic(Op::Min, {any, integer(type->hi)})});
  }
  const Node count = integer(type->hi - type->lo + 1);
  const Node positive = arithmetic(Op::Add, {arithmetic(Op::Remainder, {any, count}), count});
  return arithmetic(Op::Add, {arithmetic(Op::Remainder, {positive, count}), integer(type->lo)});
}

Node Expressions::unconverted(const TypePtr& type, int depth) {
  if (depth > 0 && random_.percent(20)) {
    const auto returns_it = [&](const Function& f) { return f.result && f.result->name == type->name; };
    if (const std::optional<Node> result = call(returns_it, depth)) {
      return *result;
    }
  }
  if (type->is_small() && depth > 0 && random_.percent(8)) {
    return {Op::Conditional,
            type,
            {condition(depth - 1), unconverted(type, depth - 1), unconverted(type, depth - 1)}};
  }
  if (type->kind == Kind::Bool && depth > 0 && random_.percent(40)) {
    return condition(depth - 1);
  }
  if (type->is_number() && depth > 0 && random_.percent(25)) {
    return number(depth);
  }
  if (type->kind == Kind::Ordered && depth > 0 && random_.percent(20)) {
    return {
        random_.pick({Op::Min, Op::Max}), type, {unconverted(type, depth - 1), unconverted(type, depth - 1)}};
  }
  if (!type->has_literals() || (depth >= 0 && random_.percent(35))) {
    if (const std::optional<Node> copy = readable(same_as(type), depth)) {
      return *copy;
    }
  }
  const bool is_scalar = type->is_small() || type->is_number();
  return is_scalar ? constant(type) : composite(type, depth);
}

Node Expressions::composite(const TypePtr& type, int depth) {
  if (type->kind == Kind::Set) {
    Node members{Op::SetOf, type};
    while (members.children.size() < 2 && can_make(*type->key) && random_.percent(60)) {
      members.children.push_back(key(type->key, 0));
    }
    return members;
  }
  if (type->kind == Kind::Struct) {
    Node record{Op::Record, type};
    for (const TypePtr& field : type->fields) {
      record.children.push_back(random_.percent(65) ? filling(field, depth - 1) : Node{Op::Default, field});
    }
    return record;
  }
  return {Op::Default, type};
}

Node Expressions::filling(const TypePtr& type, int depth) {
  if (type->kind == Kind::Array && type->element->is_small()) {
    return {Op::Fill, type, {value(type->element, depth)}};
  }
  return can_make(*type) ? value(type, depth) : Node{Op::Default, type};
}

Node Expressions::number(int depth) {
  if (depth > 0 && random_.percent(55)) {
    return calculation(depth);
  }
  if (random_.percent(20)) {
    const auto has_length = [](const Type& type) {
      return type.kind == Kind::Set || type.kind == Kind::Queue;
    };
    if (const std::optional<Node> container = readable(has_length, depth)) {
      return arithmetic(Op::Length, {*container});
    }
  }
  const std::optional<Node> stored = random_.percent(80) ? readable(is_small_number, depth) : std::nullopt;
  return stored ? *stored : constant(int_type());
}

Node Expressions::calculation(int depth) {
  if (draft_.careless() && random_.percent(30)) {
    const Node huge = arithmetic(Op::Multiply, {number(depth - 1), integer(std::int64_t{1} << 62)});
    return arithmetic(Op::Remainder, {huge, integer(3)});
  }
  if (random_.percent(35)) {
    const auto returns_number = [](const Function& f) { return f.result && is_small_number(*f.result); };
    if (const std::optional<Node> result = call(returns_number, depth)) {
      return *result;
    }
  }
  const Op op = random_.pick({Op::Add, Op::Add, Op::Add, Op::Subtract, Op::Subtract, Op::Multiply, Op::Divide,
                              Op::Remainder, Op::Min, Op::Max, Op::Negate, Op::Count, Op::Count, Op::Sum});
  if (op == Op::Count || op == Op::Sum) {
    return without_symbols().quantifier(op, depth);
  }
  if (op == Op::Negate) {
    return arithmetic(op, {number(depth - 1)});
  }
  if ((op == Op::Divide || op == Op::Remainder) && !draft_.careless()) {
    return arithmetic(op, {number(depth - 1), integer(random_.pick({-2, -1, 2, 3}))});
  }
  return arithmetic(op, {number(depth - 1), number(depth - 1)});
}

std::optional<Node> Expressions::call(const std::function<bool(const Function&)>& wanted, int depth) {
  const Model& model = draft_.model;
  std::vector<std::size_t> callable;
  for (std::size_t i = 0; i < model.functions.size(); ++i) {
    const Function& function = model.functions[i];
    const Routine& code = function.code;
    bool fits = wanted(function) && (!code.component || code.component == scope_.routine->component);
    fits = fits && (scope_.allocates || !function.has_effects) && (scope_.yields || !function.yields);
    fits = fits && !(scope_.is_init && function.has_effects);
    for (std::size_t slot = 0; slot < code.parameter_count; ++slot) {
      fits = fits && can_make(*code.locals[slot]);
    }
    if (fits) {
      callable.push_back(i);
    }
  }
  if (callable.empty()) {
    return std::nullopt;
  }
  const std::size_t callee = random_.pick(callable);
  const Routine& code = model.functions[callee].code;
  Node node = numbered_node(Op::Call, model.functions[callee].result, callee);
  for (std::size_t slot = 0; slot < code.parameter_count; ++slot) {
    const bool is_own_index = slot == 0 && model.index_of(code.component);
    node.children.push_back(is_own_index ? read(scope_.local(0)) : value(code.locals[slot], depth - 1));
  }
  return node;
}

}  // namespace harness
