#include "model/lower/builder.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>

#include "model/ir/arithmetic.h"

namespace trawl::lower {
namespace {

using ir::Op;
__extension__ using Wide = __int128;

constexpr ValueRange any_number = {std::numeric_limits<std::int64_t>::min(),
                                   std::numeric_limits<std::int64_t>::max()};
constexpr ValueRange truth_value = {0, 1};

struct WideInterval {
  Wide lo;
  Wide hi;

  [[nodiscard]] bool fits() const { return lo >= any_number.lo && hi <= any_number.hi; }
  [[nodiscard]] ValueRange or_any() const {
    return fits() ? ValueRange{static_cast<std::int64_t>(lo), static_cast<std::int64_t>(hi)} : any_number;
  }
};

WideInterval exact_range(Op op, ValueRange a, ValueRange b) {
  if (op == Op::Add) {
    return {Wide{a.lo} + b.lo, Wide{a.hi} + b.hi};
  }
  if (op == Op::Subtract) {
    return {Wide{a.lo} - b.hi, Wide{a.hi} - b.lo};
  }
  const auto [lo, hi] =
      std::minmax({Wide{a.lo} * b.lo, Wide{a.lo} * b.hi, Wide{a.hi} * b.lo, Wide{a.hi} * b.hi});
  return {lo, hi};
}

ValueRange division_range(Op op, ValueRange a, ValueRange b) {
  if (op == Op::Remainder) {
    const Wide largest = std::max({-Wide{b.lo}, Wide{b.hi}, Wide{1}}) - 1;
    return WideInterval{std::clamp<Wide>(a.lo, -largest, 0), std::clamp<Wide>(a.hi, 0, largest)}.or_any();
  }
  if (b.lo > 0) {
    return {std::min(a.lo / b.lo, a.lo / b.hi), std::max(a.hi / b.lo, a.hi / b.hi)};
  }
  const Wide largest = std::max(-Wide{a.lo}, Wide{a.hi});
  return WideInterval{-largest, largest}.or_any();
}

ValueRange decided(bool is_always, bool is_never) {
  return {is_always ? 1 : 0, is_never ? 0 : 1};
}

/// Whether `x op operand` is always x.
bool is_neutral(Op op, Operand operand) {
  const bool keeps_zero = op == Op::Add || op == Op::Subtract || op == Op::Or;
  const bool keeps_one = op == Op::Multiply || op == Op::Divide || op == Op::And;
  return operand.is_constant() &&
         ((keeps_zero && operand.constant == 0) || (keeps_one && operand.constant == 1));
}

}  // namespace

ValueRange ValueRange::hull(ValueRange other) const {
  return {std::min(lo, other.lo), std::max(hi, other.hi)};
}

bool can_overflow(Op op, ValueRange a, ValueRange b) {
  return !exact_range(op, a, b).fits();
}

ValueRange range_after(Op op, ValueRange a, ValueRange b) {
  const bool are_apart = a.hi < b.lo || b.hi < a.lo;
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
      return exact_range(op, a, b).or_any();
    case Op::Divide:
    case Op::Remainder:
      return division_range(op, a, b);
    case Op::And:
      if (a.lo < 0 || b.lo < 0) {
        assert(a.lo >= 0 || b.lo >= 0);
        return {0, a.lo < 0 ? b.hi : a.hi};
      }
      return {a.hi > 1 || b.hi > 1 ? 0 : std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Op::Min:
      return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Op::Or:
      assert(a.lo >= 0 && b.lo >= 0);
      return {
          std::max(a.lo, b.lo),
          static_cast<std::int64_t>(model::low_mask(std::bit_width(static_cast<model::Word>(a.hi | b.hi))))};
    case Op::Max:
      return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Op::Equal:
      return decided(false, are_apart);
    case Op::NotEqual:
      return decided(are_apart, false);
    case Op::Less:
      return decided(a.hi < b.lo, a.lo >= b.hi);
    case Op::LessEqual:
      return decided(a.hi <= b.lo, a.lo > b.hi);
    default:
      return truth_value;
  }
}

Lvalue Lvalue::part(const Type* part_type, std::size_t offset) const {
  Lvalue result{part_type, address};
  result.address.base += static_cast<std::uint32_t>(offset);
  return result;
}

Builder::Builder(std::string name, model::TypeTable& types)
    : types_(types), function_{.name = std::move(name)} {
  new_block();
}

BlockId Builder::new_block() {
  function_.blocks.emplace_back();
  return static_cast<BlockId>(function_.blocks.size() - 1);
}

void Builder::terminate(ir::Terminator terminator) {
  function_.blocks[current_].terminator = terminator;
  ++instruction_count_;
  current_ = new_block();
}

void Builder::continue_in(BlockId block) {
  jump(block);
  enter(block);
}

void Builder::branch(Operand condition, BlockId if_true, BlockId if_false) {
  terminate({.exit = ir::Exit::Branch, .value = condition, .next = if_true, .otherwise = if_false});
}

void Builder::when(Operand condition, const std::function<void()>& body) {
  const BlockId taken = new_block();
  const BlockId after = new_block();
  branch(condition, taken, after);
  enter(taken);
  body();
  continue_in(after);
}

void Builder::repeat(std::uint64_t count, const std::function<void(Operand)>& body) {
  if (count <= 1) {
    if (count == 1) {
      body(Operand::of(0));
    }
    return;
  }
  const auto last = static_cast<std::int64_t>(count - 1);
  const Operand position = new_variable({0, last}, Operand::of(0));
  const BlockId turn = new_block();
  continue_in(turn);
  body(position);
  when(binary(Op::NotEqual, position, Operand::of(last)), [&] {
    move(position, add(position, 1));
    jump(turn);
  });
}

Operand Builder::add_parameter(const Type* type) {
  assert(function_.parameter_count == function_.register_count);
  ++function_.parameter_count;
  const Operand parameter = new_register(ValueRange::of(*type));
  mark_type(parameter, type);
  return parameter;
}

Operand Builder::new_register(ValueRange range) {
  registers_.push_back({range});
  return Operand::in(function_.register_count++);
}

Operand Builder::new_variable(ValueRange range, Operand first) {
  const Operand variable = new_register(range);
  facts(variable).is_variable = true;
  move(variable, first);
  return variable;
}

ValueRange Builder::range_of(Operand operand) const {
  return operand.is_constant() ? ValueRange{operand.constant, operand.constant}
                               : registers_[operand.reg].range;
}

void Builder::mark_type(Operand operand, const Type* type) {
  if (!operand.is_constant() && (type->has_identity || type->has_rank) && facts(operand).type == nullptr) {
    facts(operand).type = type;
  }
}

void Builder::emit(ir::Instruction instruction) {
  function_.blocks[current_].instructions.push_back(std::move(instruction));
  ++instruction_count_;
}

Operand Builder::compute(ir::Instruction instruction, ValueRange range) {
  const Operand result = new_register(range);
  instruction.result = result.reg;
  emit(std::move(instruction));
  return result;
}

void Builder::move(Operand target, Operand value) {
  emit({.op = Op::Move, .result = target.reg, .a = value});
}

Operand Builder::copy_of(Operand value, ValueRange range) {
  return compute({.op = Op::Move, .a = value}, range);
}

Operand Builder::binary(Op op, Operand a, Operand b) {
  if (a.is_constant() && b.is_constant()) {
    return Operand::of(ir::apply(op, a.constant, b.constant));
  }
  if (is_neutral(op, b)) {
    return a;
  }
  if (is_neutral(op, a) && op != Op::Subtract && op != Op::Divide) {
    return b;
  }
  const ValueRange range = range_after(op, range_of(a), range_of(b));
  return range.lo == range.hi ? Operand::of(range.lo) : compute({.op = op, .a = a, .b = b}, range);
}

Lvalue Builder::cell(Lvalue first, Operand position, std::uint64_t count) {
  const std::size_t stride = first.type->bits;
  if (stride == 0 || count <= 1) {
    return first;
  }
  if (position.is_constant()) {
    // Code behind a check that always fails may ask for any cell.
    const auto last = static_cast<std::int64_t>(count - 1);
    return first.part(
        first.type, static_cast<std::size_t>(std::clamp<std::int64_t>(position.constant, 0, last)) * stride);
  }
  // Always a new register, so that the address stays put when a variable changes.
  const auto reach = static_cast<std::int64_t>((count - 1) * stride);
  Operand offset = compute(
      {.op = Op::Multiply, .a = position, .b = Operand::of(static_cast<std::int64_t>(stride))}, {0, reach});
  first.address.reach += static_cast<std::uint32_t>(reach);
  if (first.address.index != ir::no_register) {
    offset = compute({.op = Op::Add, .a = Operand::in(first.address.index), .b = offset},
                     {0, first.address.reach});
  }
  first.address.index = offset.reg;
  return first;
}

Lvalue Builder::at_key(Lvalue container, Operand key) {
  const Type& type = *container.type;
  const Type* cell_type = type.kind == TypeKind::Set ? types_.boolean() : type.element;
  return cell(container.part(cell_type, 0), binary(Op::Subtract, key, Operand::of(type.key->lo)),
              type.key->count());
}

Lvalue Builder::queue_length(Lvalue queue) {
  return queue.part(types_.range(0, static_cast<std::int64_t>(queue.type->capacity)), 0);
}

Lvalue Builder::queue_cell(Lvalue queue, Operand position) {
  const Type& type = *queue.type;
  return cell(queue.part(type.element, type.length_bits()), position, type.capacity);
}

Operand Builder::load_code(Lvalue place) {
  const Type& type = *place.type;
  if (type.bits == 0) {
    return Operand::of(0);
  }
  const ValueRange codes =
      type.kind == TypeKind::Int ? any_number : WideInterval{0, Wide{type.hi} - type.bias()}.or_any();
  return compute({.op = Op::Load, .address = place.address, .width = static_cast<std::uint32_t>(type.bits)},
                 codes);
}

Operand Builder::load(Lvalue place) {
  const Type& type = *place.type;
  Operand value = add(load_code(place), type.bias());
  if (!value.is_constant()) {
    facts(value).range = ValueRange::of(type);
    mark_type(value, &type);
  }
  return value;
}

Datum Builder::read(Lvalue place) {
  return place.type->is_scalar ? Datum{.scalar = load(place)} : Datum{.place = place};
}

void Builder::store(Lvalue place, Operand value) {
  const Type& type = *place.type;
  if (type.bits != 0) {
    const Operand code = binary(Op::Subtract, value, Operand::of(type.bias()));
    emit({.op = Op::Store,
          .a = code,
          .address = place.address,
          .width = static_cast<std::uint32_t>(type.bits)});
  }
}

void Builder::write(Lvalue place, const Datum& value) {
  if (value.is_scalar()) {
    store(place, value.scalar);
  } else {
    copy_bits(place.address, value.place.address, place.type->bits);
  }
}

void Builder::clear_bits(ir::Address address, std::size_t width) {
  if (width != 0) {
    emit({.op = Op::Clear, .address = address, .width = static_cast<std::uint32_t>(width)});
  }
}

void Builder::copy_bits(ir::Address to, ir::Address from, std::size_t width) {
  if (width != 0) {
    emit({.op = Op::Copy, .address = to, .source = from, .width = static_cast<std::uint32_t>(width)});
  }
}

Operand Builder::count_ones(Lvalue place) {
  const auto width = static_cast<std::uint32_t>(place.type->bits);
  return width == 0 ? Operand::of(0)
                    : compute({.op = Op::CountOnes, .address = place.address, .width = width}, {0, width});
}

Operand Builder::same(Lvalue left, Lvalue right) {
  const auto width = static_cast<std::uint32_t>(left.type->bits);
  if (width == 0) {
    return Operand::of(1);
  }
  return compute({.op = Op::Same, .address = left.address, .source = right.address, .width = width},
                 truth_value);
}

}  // namespace trawl::lower
