#include "tests/differential/harness/snapshots.h"

#include <algorithm>
#include <limits>

#include "tests/differential/harness/naive/machine.h"

namespace harness {
namespace {

constexpr int candidates = 8;

/// A condition on some part of `place` that holds when it has `value`. Identities cannot be named.
Node describe(Random& random, Scope& scope, Node place, const naive::Value& value) {
  const TypePtr type = place.type;
  const auto descend = [&](const Node& selector, const TypePtr& part, std::size_t item) {
    place.children.push_back(selector);
    place.type = part;
    return describe(random, scope, place, value.items[item]);
  };
  switch (type->kind) {
    case Kind::Array: {
      const std::size_t cell = random.below(value.items.size());
      if (type->key->kind != Kind::Symmetric) {
        return descend(literal(type->key, type->key->lo + static_cast<std::int64_t>(cell)), type->element,
                       cell);
      }
      const Node key = scope.declare(type->key);
      return numbered_node(Op::Any, bool_type(), key.index(),
                           {whole_type(type->key), descend(read(key), type->element, cell)});
    }
    case Kind::Struct: {
      const std::size_t field = random.below(type->fields.size());
      return descend(numbered_node(Op::FieldName, nullptr, field), type->fields[field], field);
    }
    case Kind::Set:
    case Kind::Queue:
      return logic(Op::Equal, {arithmetic(Op::Length, {read(place)}),
                               integer(static_cast<std::int64_t>(value.items.size()))});
    case Kind::Optional:
      return logic(value.items.empty() ? Op::Equal : Op::NotEqual, {read(place), {Op::Default, type}});
    case Kind::Timer:
      if (value.number == naive::timer_stopped) {
        return logic(Op::Stopped, {read(place)});
      }
      return logic(value.number == 0 ? Op::Expired : Op::Running, {read(place)});
    case Kind::Symmetric:
    case Kind::Ordered:
      return always();
    default:
      return logic(Op::Equal, {read(place), literal(type, value.number)});
  }
}

Routine snapshot_of(Draft& draft, const naive::State& state) {
  Routine code;
  for (auto parts = draft.random.between(1, 3); parts >= 0; --parts) {
    Scope scope = Scope::of(code);
    const std::size_t variable = draft.random.below(state.variables.size());
    const Node place = numbered_node(Op::Variable, draft.model.variables[variable].type, variable);
    const Node part = describe(draft.random, scope, place, state.variables[variable]);
    code.body = code.body.op == Op::Block ? part : logic(Op::And, {code.body, part});
  }
  return code;
}

}  // namespace

Property rare_snapshot(Draft& draft, const naive::Graph& graph) {
  Random& random = draft.random;
  Property property{.claim = random.pick({Claim::Invariant, Claim::Reachable, Claim::Final, Claim::Step})};
  std::vector<const naive::State*> states;
  for (const naive::Vertex& vertex : graph.vertices) {
    if (vertex.quiescent || property.claim != Claim::Final) {
      states.push_back(&vertex.state);
    }
  }
  if (states.empty()) {
    property.claim = Claim::Invariant;
    states.push_back(&graph.vertices.back().state);
  }
  auto fewest = std::numeric_limits<std::ptrdiff_t>::max();
  for (int i = 0; i < candidates; ++i) {
    const Routine code = snapshot_of(draft, *random.pick(states));
    const auto matches = std::ranges::count_if(states, [&](const naive::State* state) {
      return naive::evaluate(graph.world, code, code.body, {}, *state).value().number != 0;
    });
    if (matches < fewest) {
      fewest = matches;
      property.code = code;
    }
  }
  Node& condition = property.code.body;
  if (property.claim == Claim::Step) {
    // No step leaves it.
    condition = logic(Op::Implies, {{Op::Old, bool_type(), {condition}}, condition});
  } else if (property.claim != Claim::Reachable) {
    condition = logic(Op::Not, {condition});
  }
  return property;
}

}  // namespace harness
