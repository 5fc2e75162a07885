#include "tests/differential/harness/generator/properties.h"

#include <algorithm>

#include "tests/differential/harness/generator/expressions.h"

namespace harness {
namespace {

Expressions expressions_in(Draft& draft, Routine& code) {
  Scope scope = Scope::of(code);
  scope.symbols = true;
  return {draft, scope};
}

Node old(const Node& value) {
  return {Op::Old, value.type, {value}};
}

Node step_condition(Draft& draft, Routine& code) {
  Random& random = draft.random;
  Expressions expressions = expressions_in(draft, code);
  const auto comparable = [&](const Type& type) {
    const bool has_rank = draft.affects_fresh(type) && draft.style.fresh_type->kind == Kind::Ordered;
    return !has_rank && !type.mentions(*timer_type());
  };
  const std::optional<Node> value = expressions.readable(comparable, 1);
  if (!value || random.percent(40)) {
    return logic(Op::Implies, {old(expressions.condition(1)), expressions.condition(1)});
  }
  const Op op =
      value->type->is_number() ? Op::GreaterEqual : random.pick({Op::Equal, Op::Equal, Op::NotEqual});
  return logic(Op::Or, {logic(op, {*value, old(*value)}), expressions.condition(1)});
}

/// Whether an action's guard ever falls is just what its fairness decides.
void watch_guard(Draft& draft, Property& property) {
  const Action& action = draft.model.actions[draft.random.below(draft.model.actions.size())];
  property.code = {.parameter_count = action.code.parameter_count, .locals = action.code.locals};
  const Node& core = action.guard.op == Op::And ? action.guard.children[0] : action.guard;
  property.trigger = core;
  property.code.body = logic(Op::Not, {core});
}

/// Whether a variable comes to have each value is just what a `fair choose` of it decides.
bool watch_pick(Draft& draft, Property& property) {
  std::vector<Node> picked;
  for (const Action& action : draft.model.actions) {
    const std::vector<Node>& body = action.code.body.children;
    if (body.size() > 1 && body[0].op == Op::FairChoose && body[1].op == Op::Assign &&
        body[1].children[0].op == Op::Variable && body[1].children[0].children.empty() &&
        body[1].children[0].type->is_small()) {
      picked.push_back(body[1].children[0]);
    }
  }
  if (picked.empty()) {
    return false;
  }
  const Node place = draft.random.pick(picked);
  property.code = {.parameter_count = 1, .locals = {place.type}};
  property.trigger = always();
  property.code.body = logic(Op::Equal, {read(place), read(Scope::of(property.code).local(0))});
  return true;
}

Node fixed_duration(Draft& draft) {
  const std::size_t symbols = draft.model.symbols.size();
  if (symbols > 0 && draft.random.percent(40)) {
    return arithmetic(Op::Add,
                      {numbered_node(Op::Symbol, int_type(), draft.random.below(symbols)), integer(1)});
  }
  return integer(draft.random.between(1, 5));
}

}  // namespace

Claim random_claim(Draft& draft) {
  using enum Claim;
  Random& random = draft.random;
  const Profile profile = draft.style.profile;
  if (draft.style.is_loose) {
    return random.pick({Invariant, Reachable, Step, Final});
  }
  if (profile == Profile::Timed && random.percent(20)) {
    return random.pick({Within, Rate});
  }
  // To let an urgent user stop, the product searches another model, in which time does not wait for it.
  const auto is_urgent_user = [](const Action& action) { return action.is_urgent && action.is_optional; };
  if (profile != Profile::Safety && std::ranges::none_of(draft.model.actions, is_urgent_user) &&
      random.percent(12)) {
    return Stops;
  }
  if (std::ranges::any_of(draft.model.actions, &Action::is_periodic) && random.percent(12)) {
    return Final;
  }
  if (profile == Profile::Safety || random.percent(profile == Profile::Timed ? 50 : 15)) {
    return random.pick({Invariant, Invariant, Reachable, Step, Final});
  }
  return random.pick({Eventually, AlwaysEventually, EventuallyAlways, LeadsTo, LeadsTo});
}

Property random_property(Draft& draft, Claim claim) {
  Random& random = draft.random;
  draft.move_on();
  Property property{.claim = claim, .duration = fixed_duration(draft)};
  if (claim == Claim::Rate || claim == Claim::Stops) {
    property.action = draft.model.actions[random.below(draft.model.actions.size())].name;
    property.limit = 1 + random.below(3);
    property.code.body = always();
    return property;
  }
  if (claim >= Claim::Eventually && random.percent(40) && watch_pick(draft, property)) {
    return property;
  }
  if (claim >= Claim::Eventually && random.percent(45)) {
    watch_guard(draft, property);
    return property;
  }
  Routine& code = property.code;
  for (int count = random.pick({0, 0, 0, 1, 1, 2}); count > 0; --count) {
    code.locals.push_back(random.pick(draft.small_types));
    ++code.parameter_count;
  }
  property.trigger = expressions_in(draft, code).condition(1);
  code.body = claim == Claim::Step ? step_condition(draft, code) : expressions_in(draft, code).condition(2);
  return property;
}

}  // namespace harness
