// Values in memory: finding them, building them and changing them in place.
#include <algorithm>

#include "model/lower/code_lowering.h"
#include "model/types/nodes.h"

namespace trawl::lower {

using ir::Op;
using ir::SiteKind;
using typed::Expr;
using typed::ExprKind;
using typed::Method;

namespace {

/// Copies a set or an array of numbers into an empty one with another range, passing each through `checked`.
void copy_numbers(Builder& builder, Lvalue from, Lvalue to,
                  const std::function<Operand(Operand, const Type&)>& checked) {
  const Type& source = *from.type;
  if (source.is_scalar) {
    builder.store(to, checked(builder.load(from), *to.type));
    return;
  }
  builder.repeat(source.key->count(), [&](Operand position) {
    const Operand key = builder.add(position, source.key->lo);
    const Lvalue cell = builder.at_key(from, key);
    if (source.kind == TypeKind::Array) {
      copy_numbers(builder, cell, builder.at_key(to, key), checked);
      return;
    }
    builder.when(builder.load(cell),
                 [&] { builder.store(builder.at_key(to, checked(key, *to.type->key)), Operand::of(1)); });
  });
}

}  // namespace

CodeLowering::Path CodeLowering::prepare(const Expr& expr) {
  if (expr.kind == ExprKind::Variable) {
    Lvalue place = context_.place_of(expr.variable);
    place.address.space = mode_.reads_old ? ir::Space::Old : ir::Space::State;
    return {place};
  }
  if (!typed::is_selector(expr)) {
    return {value(expr).place};
  }
  Path path = prepare(*expr.operands[0]);
  Operand index;
  if (expr.kind == ExprKind::Index) {
    const Expr& key = *expr.operands[1];
    if (key.is_impure && path.root.address.index != ir::no_register) {
      path.root = copied({.place = path.root}).place;
    }
    // The key's range check is made here rather than by its conversion, so that the error speaks of an index.
    const bool is_converted = key.kind == ExprKind::Narrow;
    index = scalar(is_converted ? *key.operands[0] : key);
    if (is_converted) {
      index = in_range(index, *key.type, expr.span, "is an index outside");
    }
  }
  path.selectors.emplace_back(&expr, index);
  return path;
}

Lvalue CodeLowering::locate(const Path& path) {
  Lvalue place = path.root;
  for (const auto& [selector, index] : path.selectors) {
    const Span owner = selector->operands[0]->span;
    if (selector->kind == ExprKind::Field) {
      place = place.field(static_cast<std::size_t>(selector->value));
    } else if (selector->kind == ExprKind::Unwrap) {
      end_path_unless(is_present({.place = place}, *place.type), SiteKind::Error, owner,
                      owner.excerpt() + " is none");
      place = place.part(selector->type, 1);
    } else if (place.type->kind == TypeKind::Array) {
      touch(index);
      place = builder_.at_key(place, index);
    } else {
      const Operand is_filled =
          builder_.binary(Op::And, builder_.binary(Op::LessEqual, Operand::of(0), index),
                          builder_.binary(Op::Less, index, length(place)));
      const bool is_first = index.is_constant() && index.constant == 0;
      end_path_unless(is_filled, SiteKind::Error, selector->span,
                      owner.excerpt() + (is_first ? " is empty" : " has nothing at this index"));
      place = builder_.queue_cell(place, index);
    }
  }
  return place;
}

Datum CodeLowering::read(Lvalue place, Span span) {
  if (mode_.checks_assigned && place.type->kind == TypeKind::Symmetric) {
    end_path_unless(builder_.load_code(place), SiteKind::Error, span,
                    span.excerpt() + " has no identity yet");
  }
  return builder_.read(place);
}

Operand CodeLowering::is_present(const Datum& optional, const Type& type) {
  return type.is_scalar ? builder_.binary(Op::NotEqual, optional.scalar, Operand::of(0))
                        : builder_.load(optional.place.part(context_.types.boolean(), 0));
}

Datum CodeLowering::payload(const Datum& optional, const Type& type) {
  const Type* element = type.element;
  if (!type.is_scalar) {
    return builder_.read(optional.place.part(element, 1));
  }
  const Operand number = builder_.add(builder_.add(optional.scalar, -1), element->lo);
  if (number.is_constant()) {
    return {.scalar = Operand::of(std::clamp(number.constant, element->lo, element->hi))};
  }
  return {.scalar = builder_.copy_of(element->lo == 1 ? optional.scalar : number, ValueRange::of(*element))};
}

Datum CodeLowering::wrapped(const Datum& value, const Type* type) {
  if (type->is_scalar) {
    const std::int64_t lo = type->element->lo;
    return {.scalar = lo == 1
                          ? value.scalar
                          : builder_.add(builder_.binary(Op::Subtract, value.scalar, Operand::of(lo)), 1)};
  }
  const Lvalue optional = new_slot(type);
  builder_.clear(optional);
  builder_.store(optional.part(context_.types.boolean(), 0), Operand::of(1));
  builder_.write(optional.part(type->element, 1), value);
  return {.place = optional};
}

Datum CodeLowering::narrowed(const Expr& expr) {
  const Expr& source = *expr.operands[0];
  const Datum number = value(source);
  if (expr.type->key != nullptr) {
    const Lvalue container = new_slot(expr.type);
    builder_.clear(container);
    work_ += std::max(source.type->bits, expr.type->bits);
    copy_numbers(builder_, number.place, container, [&](Operand each, const Type& range) {
      return in_range(each, range, expr.span, "is outside");
    });
    return {.place = container};
  }
  if (expr.type->kind != TypeKind::Optional) {
    return {.scalar = in_range(number.scalar, *expr.type, expr.span, "is outside")};
  }
  const Datum result = new_result(expr.type);
  std::optional<ValueRange> range;
  set_result(result, value(*typed::make_default(expr.type, expr.span)), range);
  builder_.when(is_present(number, *source.type), [&] {
    const Operand checked =
        in_range(payload(number, *source.type).scalar, *expr.type->element, expr.span, "is outside");
    set_result(result, wrapped({.scalar = checked}, expr.type), range);
  });
  return result;
}

Datum CodeLowering::constructed(const Expr& expr) {
  const Type* type = expr.type;
  const Lvalue place = new_slot(type);
  builder_.clear(place);
  for (std::size_t position = 0; position < expr.operands.size(); ++position) {
    const Expr& operand = *expr.operands[position];
    const Datum part = value(operand);
    if (expr.kind == ExprKind::Construct) {
      builder_.write(place.part(operand.type, expr.positions[position]), part);
    } else if (expr.kind == ExprKind::SetOf) {
      builder_.store(builder_.at_key(place, part.scalar), Operand::of(1));
    } else {
      const std::uint64_t count = type->key->count();
      work_ += count;
      builder_.repeat(count, [&](Operand cell) {
        builder_.write(builder_.cell(place.part(type->element, 0), cell, count), part);
      });
    }
  }
  return {.place = place};
}

Operand CodeLowering::length(Lvalue container) {
  const Type& type = *container.type;
  if (type.kind != TypeKind::Array) {
    return type.kind == TypeKind::Set ? builder_.count_ones(container)
                                      : builder_.load(builder_.queue_length(container));
  }
  const std::uint64_t keys = type.key->count();
  const Operand total =
      builder_.new_variable({0, type.element->hi * static_cast<std::int64_t>(keys)}, Operand::of(0));
  work_ += keys;
  builder_.repeat(keys, [&](Operand key) {
    const Operand copies = builder_.load(builder_.cell(container.part(type.element, 0), key, keys));
    builder_.move(total, builder_.binary(Op::Add, total, copies));
  });
  return total;
}

Operand CodeLowering::modify(const Expr& expr) {
  const Path path = prepare(*expr.operands[0]);
  if (expr.method == Method::Start) {
    std::vector<Linear> durations;
    for (std::size_t end = 1; end < expr.operands.size(); ++end) {
      durations.push_back(linear(*expr.operands[end]));
    }
    start_timer(locate(path), durations, expr.span);
    return {};
  }
  const Datum argument = expr.operands.size() > 1 ? value(*expr.operands[1]) : Datum();
  const Lvalue place = locate(path);
  if (expr.method == Method::Clear || expr.method == Method::Stop) {
    builder_.clear(place);
  } else if (place.type->kind == TypeKind::Queue) {
    return modify_queue(expr, place, argument);
  } else {
    modify_set(expr, place, argument.scalar);
  }
  return {};
}

void CodeLowering::modify_set(const Expr& expr, Lvalue set, Operand key) {
  const Lvalue cell = builder_.at_key(set, key);
  const bool adds = expr.method == Method::Add;
  if (set.type->kind == TypeKind::Set) {
    builder_.store(cell, Operand::of(adds ? 1 : 0));
    return;
  }
  const Operand copies = builder_.load(cell);
  const std::string bag = expr.operands[0]->span.excerpt();
  if (adds) {
    end_path_unless(builder_.binary(Op::Less, copies, Operand::of(cell.type->hi)), SiteKind::Cut, expr.span,
                    "full bag " + bag);
  } else {
    end_path_unless(copies, SiteKind::Error, expr.span, bag + " does not hold this");
  }
  builder_.store(cell, builder_.add(copies, adds ? 1 : -1));
}

Operand CodeLowering::modify_queue(const Expr& expr, Lvalue queue, const Datum& argument) {
  const std::string name = expr.operands[0]->span.excerpt();
  const std::size_t capacity = queue.type->capacity;
  const Operand filled = length(queue);
  if (expr.method == Method::Push || expr.method == Method::TryPush) {
    const Operand has_room =
        builder_.binary(Op::Less, filled, Operand::of(static_cast<std::int64_t>(capacity)));
    if (expr.method == Method::Push) {
      end_path_unless(has_room, SiteKind::Cut, expr.span, "full queue " + name);
    }
    builder_.when(expr.method == Method::Push ? Operand::of(1) : has_room, [&] {
      builder_.write(builder_.queue_cell(queue, filled), argument);
      builder_.store(builder_.queue_length(queue), builder_.add(filled, 1));
    });
    return has_room;
  }
  const Operand removed = argument.scalar;
  const Operand is_filled = builder_.binary(Op::And, builder_.binary(Op::LessEqual, Operand::of(0), removed),
                                            builder_.binary(Op::Less, removed, filled));
  end_path_unless(is_filled, SiteKind::Error, expr.span,
                  name + (expr.method == Method::Pop ? " is empty" : " has nothing at this index"));
  if (capacity == 0) {
    return {};
  }
  const auto cell_at = [&](Operand position) { return builder_.queue_cell(queue, position); };
  if (expr.method == Method::Pop) {
    const std::size_t rest = (capacity - 1) * queue.type->element->bits;
    builder_.copy_bits(cell_at(Operand::of(0)).address, cell_at(Operand::of(1)).address, rest);
  } else {
    work_ += capacity;
    builder_.repeat(capacity - 1, [&](Operand position) {
      builder_.when(builder_.binary(Op::LessEqual, removed, position), [&] {
        builder_.copy_bits(cell_at(position).address, cell_at(builder_.add(position, 1)).address,
                           queue.type->element->bits);
      });
    });
  }
  builder_.clear(cell_at(Operand::of(static_cast<std::int64_t>(capacity) - 1)));
  builder_.store(builder_.queue_length(queue), builder_.add(filled, -1));
  return {};
}

}  // namespace trawl::lower
