#include <algorithm>

#include "tests/differential/harness/generator/expressions.h"

namespace harness {

/// A place whose keys are yet to be written: each stands as a Default of the key's type.
struct Expressions::Route {
  Node place;
};

TypeFilter of_kind(Kind kind) {
  return [kind](const Type& type) { return type.kind == kind; };
}

TypeFilter same_as(const TypePtr& type) {
  return [type](const Type& other) { return other.name == type->name; };
}

std::vector<Node> Expressions::locals_of(const Type& type) const {
  std::vector<Node> locals;
  for (const std::size_t slot : scope_.visible) {
    if (scope_.routine->locals[slot]->name == type.name) {
      locals.push_back(scope_.local(slot));
    }
  }
  return locals;
}

bool Expressions::can_make(const Type& type) const {
  if (type.has_literals()) {
    return type.kind != Kind::Timer;
  }
  bool is_stored = !locals_of(type).empty();
  for (std::size_t i = 0; i < draft_.model.variables.size(); ++i) {
    const Variable& variable = draft_.model.variables[i];
    is_stored = is_stored || (variable.type->name == type.name && !variable.component && draft_.is_near(i));
  }
  return is_stored && !type.mentions(*timer_type());
}

void Expressions::add_routes(const Route& start, const TypeFilter& wanted, std::vector<Route>& routes) const {
  const Node& place = start.place;
  const Type& type = *place.type;
  const bool lacks_instance = place.op == Op::Variable && place.children.empty() &&
                              draft_.model.index_of(draft_.model.variables[place.index()].component);
  if (!lacks_instance && wanted(type)) {
    routes.push_back(start);
  }
  const auto descend = [&](const Node& selector, const TypePtr& part) {
    Route longer = start;
    longer.place.children.push_back(selector);
    longer.place.type = part;
    add_routes(longer, wanted, routes);
  };
  if (type.kind == Kind::Array && can_make(*type.key)) {
    descend({Op::Default, type.key}, type.element);
  }
  for (std::size_t field = 0; field < type.fields.size(); ++field) {
    descend(numbered_node(Op::FieldName, nullptr, field), type.fields[field]);
  }
}

std::optional<Node> Expressions::place(const TypeFilter& wanted, bool for_writing, int depth) {
  std::vector<Route> routes;
  for (const std::size_t slot : scope_.visible) {
    const Node local = scope_.local(slot);
    const bool is_whole = local.type->kind == Kind::Symmetric || local.type->kind == Kind::Ordered ||
                          local.type->kind == Kind::Optional;
    if (!for_writing ||
        (scope_.assignable.contains(slot) && (is_whole || !draft_.affects_fresh(*local.type)))) {
      add_routes({local}, wanted, routes);
    }
  }
  for (std::size_t i = 0; i < draft_.model.variables.size(); ++i) {
    const Variable& variable = draft_.model.variables[i];
    if (draft_.is_near(i) && (!for_writing || (scope_.effects && !variable.is_constant))) {
      add_routes({numbered_node(Op::Variable, variable.type, i)}, wanted, routes);
    }
  }
  if (routes.empty()) {
    return std::nullopt;
  }
  Node chosen = random_.pick(routes).place;
  for (Node& selector : chosen.children) {
    if (selector.op == Op::Default) {
      selector = key(selector.type, depth - 1);
    }
  }
  return chosen;
}

std::optional<Node> Expressions::readable(const TypeFilter& wanted, int depth) {
  // The keys are pure: the language does not say whether an array is read before or after them.
  const std::optional<Node> found = pure().place(wanted, false, depth);
  return found ? std::optional(read(*found)) : std::nullopt;
}

std::optional<Node> Expressions::writable(const TypeFilter& wanted, int depth) {
  return place(wanted, true, depth);
}

Node Expressions::key(const TypePtr& type, int depth) {
  const std::vector<Node> locals = locals_of(*type);
  if (!locals.empty() && random_.percent(85)) {
    return read(random_.percent(50) ? locals.back() : random_.pick(locals));
  }
  return value(type, depth);
}

Node Expressions::domain(int depth) {
  if (random_.percent(25)) {
    if (const std::optional<Node> members = readable(of_kind(Kind::Set), depth)) {
      return *members;
    }
  }
  if (random_.percent(15)) {
    Expressions bounds = pure().without_symbols();
    return {Op::Between,
            set_type(int_type()),
            {integer(random_.between(-1, 1)), arithmetic(Op::Min, {bounds.number(depth - 1), integer(2)})}};
  }
  return whole_type(random_.pick(draft_.small_types));
}

Expressions Expressions::without_symbols() const {
  Scope scope = scope_;
  scope.symbols = false;
  return {draft_, scope};
}

}  // namespace harness
