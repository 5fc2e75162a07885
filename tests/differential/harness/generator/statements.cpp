#include "tests/differential/harness/generator/statements.h"

namespace harness {
namespace {

bool is_storable(const Type& type) {
  return !type.mentions(*timer_type());
}

}  // namespace

void Statements::append(std::vector<Node>& block, std::size_t count, int depth) {
  const std::size_t wanted = block.size() + count;
  for (int attempt = 0; attempt < 20 && block.size() < wanted; ++attempt) {
    if (std::optional<Node> next = any(depth)) {
      block.push_back(std::move(*next));
    }
  }
}

Node Statements::leave() {
  return scope_.result ? statement(Op::Return, {expressions().value(scope_.result, 2)})
                       : statement(Op::Return);
}

Expressions Statements::conditions() const {
  Scope scope = scope_;
  scope.symbols = scope_.effects;
  return {draft_, scope};
}

Node Statements::block(int depth) {
  Node node = statement(Op::Block);
  Statements(draft_, scope_).append(node.children, random_.percent(70) ? 1 : 2, depth - 1);
  return node;
}

std::optional<Node> Statements::any(int depth) {
  const std::size_t draw = random_.below(100);
  if (draw < 20) {
    return assignment();
  }
  if (draw < 35) {
    const std::optional<Move> next = depth >= 0 ? move() : std::nullopt;
    return next ? std::optional(if_then(draft_.careless() ? always() : next->guard, next->statements))
                : std::nullopt;
  }
  if (draw < 45) {
    return declaration();
  }
  if (draw < 60) {
    return depth > 0 ? compound(depth) : std::nullopt;
  }
  if (!scope_.effects) {
    return draft_.careless() ? std::optional(statement(Op::Assert, {expressions().condition(1)}))
                             : std::nullopt;
  }
  if (draw < 70) {
    return choice(depth);
  }
  if (draw < 82) {
    return pause();
  }
  if (draw < 88) {
    return expressions().call([](const Function& function) { return !function.result; }, 2);
  }
  return rarity();
}

std::optional<Node> Statements::assignment() {
  const std::optional<Node> place =
      expressions().writable([&](const Type& type) { return pure().can_make(type); }, 2);
  if (!place) {
    return std::nullopt;
  }
  const Node value = expressions().other_value(*place);
  return looks_alike(value, read(*place)) ? std::nullopt
                                          : std::optional(statement(Op::Assign, {*place, value}));
}

std::optional<Node> Statements::declaration() {
  if (const TypePtr& type = draft_.style.fresh_type; type && can_draw(*type)) {
    return statement(Op::Let, {scope_.declare(type), {Op::Fresh, type}});
  }
  if (random_.percent(35)) {
    const Node number = expressions().number(2);
    const Node local = scope_.declare(int_type());
    scope_.assignable.insert(local.index());
    return statement(Op::Var, {local, number});
  }
  const std::optional<Node> copy = expressions().readable(is_storable, 1);
  if (!copy) {
    return std::nullopt;
  }
  const Node local = scope_.declare(copy->type);
  if (random_.percent(60)) {
    return statement(Op::Let, {local, *copy});
  }
  scope_.assignable.insert(local.index());
  return statement(Op::Var, {local, *copy});
}

std::optional<Node> Statements::compound(int depth) {
  if (random_.percent(35)) {
    return loop(depth);
  }
  if (!scope_.is_init && random_.percent(15)) {
    return if_then(conditions().condition(1), {leave()});
  }
  return statement(Op::If, {conditions().condition(2), block(depth),
                            random_.percent(40) ? block(depth) : statement(Op::Block)});
}

Node Statements::loop(int depth) {
  const Node domain = expressions().domain(1);
  Statements inner(draft_, scope_);
  const std::size_t slot = inner.scope_.declare(domain.type->key).index();
  if (draft_.affects_fresh(*domain.type)) {
    inner.scope_.allocates = false;
    inner.scope_.yields = false;
  }
  Node body = inner.block(depth);
  // Half of the loops store to a cell of their own, which often leaves their order without effect.
  const auto has_cells = [&](const Type& type) {
    return type.kind == Kind::Array && type.key->name == domain.type->key->name &&
           inner.pure().can_make(*type.element);
  };
  if (std::optional<Node> cell = random_.percent(50) ? expressions().writable(has_cells, 0) : std::nullopt) {
    cell->children.push_back(read(inner.scope_.local(slot)));
    cell->type = TypePtr(cell->type->element);
    body.children = {statement(Op::Assign, {*cell, inner.expressions().value(cell->type, 2)})};
  }
  return numbered_node(Op::For, nullptr, slot, {domain, body});
}

std::optional<Node> Statements::choice(int depth) {
  if (depth > 0 && random_.percent(45)) {
    Node either =
        statement(Op::Either, {block(depth), random_.percent(25) ? statement(Op::Block) : block(depth)});
    if (random_.percent(20)) {
      either.children.push_back(block(depth));
    }
    return either;
  }
  if (random_.percent(20)) {
    return statement(Op::Require, {conditions().condition(1)});
  }
  const Node domain = expressions().domain(1);
  const std::size_t slot = scope_.declare(domain.type->key).index();
  const Node filter = random_.percent(40) ? pure().condition(1) : always();
  return numbered_node(Op::Choose, nullptr, slot, {domain, statement(Op::Require, {filter})});
}

std::optional<Node> Statements::pause() {
  if (!scope_.yields) {
    return std::nullopt;
  }
  Node yield = statement(Op::Yield);
  if (draft_.style.profile == Profile::Timed && random_.percent(50)) {
    return statement(Op::Sleep, {statement(Op::SetAlarm, {pure().duration()}), yield, statement(Op::Wake)});
  }
  if (random_.percent(65)) {
    return yield;
  }
  return statement(Op::Await, {yield, statement(Op::Require, {conditions().condition(1)})});
}

std::optional<Node> Statements::rarity() {
  const Model& model = draft_.model;
  const std::optional<std::size_t> component = scope_.routine->component;
  const std::size_t draw = random_.below(100);
  if (draw < 30 && !model.fault_budgets.empty() && !scope_.is_init) {
    Node faulty = block(1);
    faulty.children.insert(faulty.children.begin(),
                           numbered_node(Op::Inject, nullptr, random_.below(model.fault_budgets.size())));
    return statement(Op::Either, {faulty, statement(Op::Block)});
  }
  if (draw < 55 && component) {
    Node restart = numbered_node(Op::Restart, nullptr, *component);
    if (model.index_of(component)) {
      restart.children.push_back(read(scope_.local(0)));
    }
    return if_then(conditions().condition(0), {restart});
  }
  if (draw < 75 && draft_.style.cuts) {
    return if_then(conditions().condition(1), {{.op = Op::Bound, .text = random_.pick({"room", "space"})}});
  }
  if (draft_.careless()) {
    return statement(Op::Assert, {conditions().condition(2)});
  }
  const std::optional<Node> hole = draw >= 85 ? pure().readable(is_storable, 0) : std::nullopt;
  const auto is_plain = [](const Node& place) { return place.children.empty(); };
  return hole && is_plain(hole->children[0]) ? std::optional(statement(Op::Note, {*hole})) : std::nullopt;
}

}  // namespace harness
