#include "tests/differential/harness/generator/behaviour.h"

#include <string>

#include "tests/differential/harness/generator/declarations.h"
#include "tests/differential/harness/generator/statements.h"

namespace harness {
namespace {

void add_parameter(Routine& routine, const TypePtr& type) {
  routine.locals.push_back(type);
  ++routine.parameter_count;
}

/// At the top level, or in some component.
Routine new_routine(Draft& draft, std::size_t component_chance) {
  Routine routine;
  if (!draft.model.components.empty() && draft.random.percent(component_chance)) {
    routine.component = draft.random.below(draft.model.components.size());
    if (const TypePtr index = draft.model.index_of(routine.component)) {
      add_parameter(routine, index);
    }
  }
  return routine;
}

Scope scope_with_effects(Routine& routine, bool yields) {
  Scope scope = Scope::of(routine);
  scope.effects = true;
  scope.allocates = true;
  scope.yields = yields;
  return scope;
}

Function write_function(Draft& draft) {
  Random& random = draft.random;
  draft.move_on();
  Function function{.has_effects = random.percent(60)};
  function.yields = function.has_effects && draft.style.yields && random.percent(60);
  // Properties borrow guards, so pure functions stay at the top level.
  function.code = new_routine(draft, function.has_effects ? 30 : 0);
  if (function.code.parameter_count == 1 && draft.affects_fresh(*function.code.locals[0])) {
    function.code = {};
  }
  for (std::size_t count = random.below(3); count > 0; --count) {
    add_parameter(function.code,
                  random.pick({int_type(), random.pick(draft.small_types), random_type(draft, 1)}));
  }
  Scope scope =
      function.has_effects ? scope_with_effects(function.code, function.yields) : Scope::of(function.code);
  if (!function.has_effects || random.percent(70)) {
    const TypePtr result =
        random.pick({int_type(), bool_type(), random.pick(draft.small_types), random_type(draft, 1)});
    function.result = Expressions(draft, scope).can_make(*result) ? result : int_type();
  }
  scope.result = function.result;

  Statements statements(draft, scope);
  std::vector<Node>& body = function.code.body.children;
  statements.append(body, random.below(2) + (function.has_effects ? 1 : 0), 1);
  if (function.yields && random.percent(50)) {
    body.push_back(statement(Op::Yield));
  }
  if (function.result) {
    body.push_back(statements.leave());
  }
  return function;
}

void write_init(Draft& draft) {
  Routine& init = draft.model.init;
  Scope scope = scope_with_effects(init, false);
  scope.is_init = true;
  for (std::size_t i = 0; i < draft.model.variables.size(); ++i) {
    const TypePtr& type = draft.model.variables[i].type;
    if (type->kind == Kind::Symmetric) {
      const Node local = scope.declare(type);
      const Node unfiltered = statement(Op::Require, {always()});
      init.body.children.push_back(
          numbered_node(Op::Choose, nullptr, local.index(), {whole_type(type), unfiltered}));
      init.body.children.push_back(
          statement(Op::Assign, {numbered_node(Op::Variable, type, i), read(local)}));
    }
  }
  Statements(draft, scope).append(init.body.children, draft.random.pick({0U, 0U, 1U, 2U}), 1);
}

/// Strong fairness differs from weak only under a guard that comes and goes, as another action's does.
Node further_condition(Draft& draft, Routine& code) {
  std::vector<Node> guards;
  for (const Action& other : draft.model.actions) {
    if (other.code.locals.empty() && other.guard.op != Op::Literal) {
      guards.push_back(other.guard);
    }
  }
  if (!guards.empty() && draft.random.percent(draft.style.is_loose ? 25 : 50)) {
    return draft.random.pick(guards);
  }
  Scope scope = Scope::of(code);
  scope.symbols = true;
  return Expressions(draft, scope).condition(1);
}

void make_choices_fair(Random& random, Node& node) {
  if (node.op == Op::Choose && node.children[0].type->key->is_small() && random.percent(60)) {
    node.op = Op::FairChoose;
  }
  for (Node& child : node.children) {
    make_choices_fair(random, child);
  }
}

/// Gives an action that starts with `move` its modifiers, and more to its guard and its body.
void add_action(Draft& draft, const Routine& signature, const Move& move) {
  Random& random = draft.random;
  Action action{.name = "a" + std::to_string(draft.model.actions.size()), .code = signature};
  action.guard = draft.careless() ? always() : move.guard;
  action.is_strong = random.percent(40);
  action.is_optional = random.percent(12);
  action.is_urgent = draft.style.profile == Profile::Timed && random.percent(30);
  action.is_periodic = draft.style.profile == Profile::Progress && !action.is_optional && random.percent(35);

  // Each instance that can pause multiplies the states.
  const bool yields = draft.style.yields && action.code.parameter_count < 2 && random.percent(60);
  std::vector<Node>& body = action.code.body.children;
  body = move.statements;
  Statements(draft, scope_with_effects(action.code, yields))
      .append(body, body.empty() ? 2 : random.pick({0U, 0U, 1U, 1U, 2U, 3U}), 2);
  if (!draft.model.fault_budgets.empty() && random.percent(10)) {
    body.insert(body.begin(),
                numbered_node(Op::Inject, nullptr, random.below(draft.model.fault_budgets.size())));
  }
  if (random.percent(action.is_strong ? 60 : 35)) {
    const Node more = further_condition(draft, action.code);
    action.guard = action.guard.op == Op::Literal ? more : logic(Op::And, {action.guard, more});
  }
  if (!action.is_optional) {
    make_choices_fair(random, action.code.body);
  }
  draft.model.actions.push_back(action);
}

/// One action, and often another that undoes it, so that there are cycles.
void write_actions(Draft& draft) {
  Random& random = draft.random;
  draft.move_on();
  Routine signature = new_routine(draft, 50);
  while (signature.parameter_count < 2 && random.percent(signature.parameter_count == 0 ? 60 : 12)) {
    add_parameter(signature, random.pick(draft.small_types));
  }
  const bool yields = draft.style.yields && signature.parameter_count < 2;
  const std::optional<Move> move = Statements(draft, scope_with_effects(signature, yields)).move();
  if (!move || random.percent(10)) {
    return add_action(draft, signature, {always()});
  }
  add_action(draft, signature, *move);
  if (move->undo && move->guard.op != Op::Literal && random.percent(60)) {
    const Node& target = move->undo->children[0];
    const bool is_timer = target.type->kind == Kind::Timer;
    add_action(
        draft, signature,
        {is_timer ? logic(Op::Expired, {read(target)}) : logic(Op::Not, {move->guard}), {*move->undo}});
  }
}

}  // namespace

void write_behaviour(Draft& draft) {
  for (int count = draft.random.pick({0, 1, 2, 3}); count > 0; --count) {
    draft.model.functions.push_back(write_function(draft));
  }
  write_init(draft);
  const std::size_t fewest = draft.style.is_loose ? 5 : 3;
  const std::size_t count = fewest + draft.random.below(draft.style.profile == Profile::Timed ? 3 : 4);
  while (draft.model.actions.size() < count) {
    write_actions(draft);
  }
}

}  // namespace harness
