// Writes one function of the IR. It knows the range of every register, which lets callers leave out the
// checks that cannot fail and gives a local its width when it has to live in the state.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/ir/program.h"

namespace trawl::lower {

using ir::BlockId;
using ir::Operand;
using model::Type;
using model::TypeKind;

struct ValueRange {
  std::int64_t lo = 0;
  std::int64_t hi = 0;

  [[nodiscard]] bool contains(std::int64_t value) const { return lo <= value && value <= hi; }
  [[nodiscard]] bool contains(ValueRange other) const { return lo <= other.lo && other.hi <= hi; }
  [[nodiscard]] ValueRange hull(ValueRange other) const;
  static ValueRange of(const Type& type) { return {type.lo, type.hi}; }
};

/// Whether Add, Subtract or Multiply can leave 64 bits.
bool can_overflow(ir::Op op, ValueRange a, ValueRange b);
/// What a binary operation can give.
ValueRange range_after(ir::Op op, ValueRange a, ValueRange b);

/// Where a value lies in memory.
struct Lvalue {
  const Type* type = nullptr;
  ir::Address address;

  [[nodiscard]] Lvalue part(const Type* part_type, std::size_t offset) const;
  [[nodiscard]] Lvalue field(std::size_t number) const {
    return part(type->fields[number].type, type->fields[number].offset);
  }
};

/// A value: in `scalar` if its type is, else at `place`.
struct Datum {
  Operand scalar;
  Lvalue place;

  [[nodiscard]] bool is_scalar() const { return place.type == nullptr; }
};

struct RegisterFacts {
  ValueRange range;
  /// Set for identities and ranks. A frame must save them with their type, so that they are renamed with the
  /// state.
  const Type* type = nullptr;
  bool is_variable = false;
};

class Builder {
 public:
  Builder(std::string name, model::TypeTable& types);

  [[nodiscard]] ir::Function& function() { return function_; }
  [[nodiscard]] model::TypeTable& types() { return types_; }
  [[nodiscard]] std::size_t instruction_count() const { return instruction_count_; }

  BlockId new_block();
  [[nodiscard]] BlockId current_block() const { return current_; }
  /// Goes on writing at the end of `block`.
  void enter(BlockId block) { current_ = block; }
  /// Ends the current block. What is written next is unreachable until another block is entered.
  void terminate(ir::Terminator terminator);
  void jump(BlockId target) { terminate({.exit = ir::Exit::Jump, .next = target}); }
  /// Jumps there and enters it.
  void continue_in(BlockId block);
  /// Keeps both edges even for a constant condition, so that the live locals depend on the model's text
  /// alone.
  void branch(Operand condition, BlockId if_true, BlockId if_false);
  void when(Operand condition, const std::function<void()>& body);
  /// Runs `body` on 0..count - 1.
  void repeat(std::uint64_t count, const std::function<void(Operand)>& body);

  /// Parameters come before all other registers.
  Operand add_parameter(const Type* type);
  Operand new_register(ValueRange range);
  /// A register that is written more than once, starting with `first`.
  Operand new_variable(ValueRange range, Operand first);
  [[nodiscard]] RegisterFacts& facts(Operand reg) { return registers_[reg.reg]; }
  [[nodiscard]] ValueRange range_of(Operand operand) const;
  /// Notes that `operand` is of `type`, if that matters for saving it.
  void mark_type(Operand operand, const Type* type);

  void emit(ir::Instruction instruction);
  /// Emits it with a new register for its result.
  Operand compute(ir::Instruction instruction, ValueRange range);
  void move(Operand target, Operand value);
  /// A copy that the caller knows to lie in `range`.
  Operand copy_of(Operand value, ValueRange range);
  Operand binary(ir::Op op, Operand a, Operand b);
  Operand add(Operand a, std::int64_t b) { return binary(ir::Op::Add, a, Operand::of(b)); }
  Operand negate(Operand condition) { return binary(ir::Op::Equal, condition, Operand::of(0)); }

  /// The cell `position` cells after `first`. The position is known to be in 0..count - 1.
  Lvalue cell(Lvalue first, Operand position, std::uint64_t count);
  /// The cell of an array or the bit of a set, for a key that is known to be in range.
  Lvalue at_key(Lvalue container, Operand key);
  Lvalue queue_length(Lvalue queue);
  Lvalue queue_cell(Lvalue queue, Operand position);

  Operand load(Lvalue place);
  /// The bits of a scalar as they are stored.
  Operand load_code(Lvalue place);
  /// A scalar is loaded; anything else stays where it is.
  Datum read(Lvalue place);
  void store(Lvalue place, Operand value);
  void write(Lvalue place, const Datum& value);
  void clear(Lvalue place) { clear_bits(place.address, place.type->bits); }
  void clear_bits(ir::Address address, std::size_t width);
  void copy_bits(ir::Address to, ir::Address from, std::size_t width);
  Operand count_ones(Lvalue place);
  Operand same(Lvalue left, Lvalue right);

 private:
  model::TypeTable& types_;
  ir::Function function_;
  std::vector<RegisterFacts> registers_;
  BlockId current_ = 0;
  std::size_t instruction_count_ = 0;
};

}  // namespace trawl::lower
