// Guards that fit their effects make state machines; independent random ones make noise or nothing.
#include "tests/differential/harness/generator/statements.h"

namespace harness {

std::optional<Move> Statements::move() {
  const bool prefers_timer = draft_.style.profile == Profile::Timed && random_.percent(45);
  const auto changeable = [&](const Type& type) {
    const bool has_moves = type.kind == Kind::Set || type.kind == Kind::Queue || type.kind == Kind::Optional;
    return prefers_timer ? type.kind == Kind::Timer
                         : has_moves || (pure().can_make(type) && type.kind != Kind::Array);
  };
  // The place is written twice, so its keys must be pure.
  Scope storing = scope_;
  storing.allocates = false;
  const std::optional<Node> place = Expressions(draft_, storing).writable(changeable, 1);
  if (!place) {
    return std::nullopt;
  }
  switch (place->type->kind) {
    case Kind::Set:
      return change_set(*place);
    case Kind::Queue:
      return change_queue(*place);
    case Kind::Optional:
      return change_optional(*place);
    case Kind::Timer:
      return change_timer(*place);
    case Kind::Int:
      return count(*place);
    case Kind::Range:
      return place->type->is_small() && random_.percent(50) ? count(*place) : switch_value(*place);
    default:
      return switch_value(*place);
  }
}

Move Statements::switch_value(const Node& place) {
  const TypePtr& type = place.type;
  if (can_draw(*type)) {
    return {always(), {statement(Op::Assign, {place, {Op::Fresh, type}})}};
  }
  if (type->is_small() && scope_.effects &&
      random_.percent(draft_.style.profile == Profile::Progress ? 40 : 8)) {
    return pick_value(place);
  }
  if (!type->is_small() || type->kind == Kind::Symmetric) {
    return {always(), {statement(Op::Assign, {place, expressions().other_value(place)})}};
  }
  if (type->kind == Kind::Bool && random_.percent(30)) {
    return {always(), {statement(Op::Assign, {place, logic(Op::Not, {read(place)})})}};
  }
  const std::int64_t from = random_.percent(35) ? type->lo : random_.between(type->lo, type->hi);
  const Node to = literal(type, from == type->hi ? type->lo : from + 1);
  const Node guard = random_.percent(70) ? logic(Op::Equal, {read(place), literal(type, from)})
                                         : logic(Op::NotEqual, {read(place), to});
  return {guard, {statement(Op::Assign, {place, to})}, statement(Op::Assign, {place, literal(type, from)})};
}

/// Whether each value comes up in the end is just what `fair choose` decides.
Move Statements::pick_value(const Node& place) {
  const Node local = Scope(scope_).declare(place.type);
  const Node filter = random_.percent(50) ? logic(Op::NotEqual, {read(local), read(place)}) : always();
  return {always(),
          {numbered_node(Op::Choose, nullptr, local.index(),
                         {whole_type(place.type), statement(Op::Require, {filter})}),
           statement(Op::Assign, {place, read(local)})}};
}

Move Statements::count(const Node& place) {
  const TypePtr& type = place.type;
  const bool up = random_.percent(65);
  const bool any_amount = type->kind == Kind::Int || draft_.careless();
  const Node amount = any_amount ? expressions().number(1) : integer(1);
  const Node sum = checked(type, arithmetic(up ? Op::Add : Op::Subtract, {read(place), amount}));
  const Node has_room = logic(up ? Op::Less : Op::Greater, {read(place), integer(up ? type->hi : type->lo)});
  const Node reset = statement(Op::Assign, {place, integer(up ? type->lo : type->hi)});
  return {type->kind == Kind::Int ? always() : has_room, {statement(Op::Update, {place, sum})}, reset};
}

std::optional<Move> Statements::change_set(const Node& place) {
  const TypePtr& key = place.type->key;
  if (can_draw(*key)) {
    const Node is_empty = logic(Op::Equal, {arithmetic(Op::Length, {read(place)}), integer(0)});
    return Move{is_empty, {statement(Op::Insert, {place, {Op::Fresh, key}})}, statement(Op::Clear, {place})};
  }
  if (!pure().can_make(*key) || random_.percent(10)) {
    return Move{always(), {statement(Op::Clear, {place})}};
  }
  const Node member = pure().key(key, 1);
  // Unlike `add` and `remove`, `in` checks no range.
  const Node is_member = logic(Op::In, {member.op == Op::Check ? member.children[0] : member, read(place)});
  if (random_.percent(60)) {
    return Move{logic(Op::Not, {is_member}),
                {statement(Op::Insert, {place, member})},
                statement(Op::Remove, {place, member})};
  }
  return Move{is_member, {statement(Op::Remove, {place, member})}, statement(Op::Insert, {place, member})};
}

std::optional<Move> Statements::change_queue(const Node& place) {
  const TypePtr& element = place.type->element;
  const Node length = arithmetic(Op::Length, {read(place)});
  const bool draws = can_draw(*element);
  if ((draws || pure().can_make(*element)) && random_.percent(60)) {
    const Node has_room = logic(Op::Less, {length, integer(static_cast<std::int64_t>(place.type->capacity))});
    const Node pushed = draws ? Node{Op::Fresh, element} : expressions().value(element, 1);
    return Move{draft_.style.cuts && random_.percent(40) ? always() : has_room,
                {statement(Op::Push, {place, pushed})},
                statement(Op::Pop, {place})};
  }
  Move take{logic(Op::Greater, {length, integer(0)}), use({Op::First, element, {read(place)}})};
  take.statements.insert(take.statements.begin() + 1,
                         statement(random_.percent(85) ? Op::Pop : Op::Clear, {place}));
  return take;
}

Move Statements::change_optional(const Node& place) {
  const TypePtr& type = place.type;
  const Node none{Op::Default, type};
  const Node reset = statement(Op::Assign, {place, none});
  const Node is_absent = random_.percent(60) ? logic(Op::Equal, {read(place), none}) : always();
  if (can_draw(*type->element)) {
    return {
        is_absent, {statement(Op::Assign, {place, {Op::Some, type, {{Op::Fresh, type->element}}}})}, reset};
  }
  if (random_.percent(60)) {
    return {is_absent, {statement(Op::Assign, {place, expressions().value(type, 2)})}, reset};
  }
  Move take{logic(Op::NotEqual, {read(place), none}), use({Op::Unwrap, type->element, {read(place)}})};
  take.statements.insert(take.statements.begin() + 1, reset);
  return take;
}

Move Statements::change_timer(const Node& place) {
  const auto status = [&](Op op) { return logic(op, {read(place)}); };
  if (random_.percent(35)) {
    return {status(random_.percent(80) ? Op::Expired : Op::Running), {statement(Op::Stop, {place})}};
  }
  Node start = statement(Op::Start, {place, pure().duration()});
  if (random_.percent(25)) {
    start.children.push_back(pure().duration());
  }
  const Node guard = random_.pick({status(Op::Stopped), status(Op::Stopped), status(Op::Expired),
                                   logic(Op::Not, {status(Op::Running)}), always()});
  return {guard, {start}, statement(Op::Stop, {place})};
}

/// Declares a local for `value`, and may go on with statements that can see it.
std::vector<Node> Statements::use(const Node& value) {
  Statements inner(draft_, scope_);
  std::vector<Node> statements{statement(Op::Var, {inner.scope_.declare(value.type), value})};
  inner.append(statements, random_.below(3), 0);
  return statements;
}

bool Statements::can_draw(const Type& type) const {
  return scope_.allocates && draft_.style.fresh_type.get() == &type && random_.percent(60);
}

}  // namespace harness
