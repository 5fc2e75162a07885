// Runs a guard with its arguments known and the state not, down both sides of each branch. A path that is
// dropped gives no case. Any other gives one, from the comparisons that it has passed, and so does a path
// that becomes too long or too hard to follow. Knowing less is therefore always safe.
#include "checker/explore/guard_cases.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "model/ir/arithmetic.h"

namespace trawl::checker {
namespace {

using ir::Exit;
using ir::Op;

constexpr std::size_t most_instructions = 128;
constexpr std::size_t most_forks = 8;
/// These keep all the arithmetic on ranges far from overflow.
constexpr std::uint32_t widest_field = 32;
constexpr std::int64_t greatest_number = std::int64_t{1} << 40;

bool is_small(std::int64_t number) {
  return -greatest_number <= number && number <= greatest_number;
}

/// The bits of a field of the state, plus `bias`.
struct Reading {
  std::uint32_t offset = 0;
  std::uint32_t width = 0;
  std::int64_t bias = 0;

  [[nodiscard]] std::int64_t least() const { return bias; }
  [[nodiscard]] std::int64_t greatest() const { return bias + (std::int64_t{1} << width) - 1; }
  [[nodiscard]] GuardCase within(std::int64_t lo, std::int64_t hi) const {
    return {{offset, width, std::max(lo, least()) - bias, std::min(hi, greatest()) - bias}};
  }
  [[nodiscard]] GuardCase other_than(std::int64_t number) const {
    return number == least()      ? within(number + 1, greatest())
           : number == greatest() ? within(least(), number - 1)
                                  : GuardCase();
  }
};

/// What is known of a register.
struct Known {
  std::optional<std::int64_t> constant;
  std::optional<Reading> reading;
  /// Whether it is 0 or 1.
  bool is_flag = false;
  /// What follows if it is not 0, and if it is.
  GuardCase if_set;
  GuardCase if_zero;
};

Known known_reading(const Reading& reading) {
  return {.reading = reading,
          .is_flag = reading.width == 1 && reading.bias == 0,
          .if_set = reading.other_than(0),
          .if_zero = reading.within(0, 0)};
}

Known opposite(const Known& value) {
  return {.is_flag = true, .if_set = value.if_zero, .if_zero = value.if_set};
}

GuardCase both(GuardCase ranges, const GuardCase& more) {
  for (const FieldRange& range : more) {
    const auto same = std::ranges::find_if(ranges, [&](const FieldRange& other) {
      return other.offset == range.offset && other.width == range.width;
    });
    if (same == ranges.end()) {
      ranges.push_back(range);
    } else {
      same->lo = std::max(same->lo, range.lo);
      same->hi = std::min(same->hi, range.hi);
    }
  }
  return ranges;
}

Known at_most(const Reading& reading, std::int64_t number) {
  return {.is_flag = true,
          .if_set = reading.within(reading.least(), number),
          .if_zero = reading.within(number + 1, reading.greatest())};
}

/// `reading OP number` or, if `is_swapped`, `number OP reading`.
std::optional<Known> with_number(Op op, const Reading& reading, std::int64_t number, bool is_swapped) {
  Known equal{
      .is_flag = true, .if_set = reading.within(number, number), .if_zero = reading.other_than(number)};
  switch (op) {
    case Op::Equal:
      return equal;
    case Op::NotEqual:
      return opposite(equal);
    case Op::Less:
      return is_swapped ? opposite(at_most(reading, number)) : at_most(reading, number - 1);
    case Op::LessEqual:
      return is_swapped ? opposite(at_most(reading, number - 1)) : at_most(reading, number);
    default:
      break;
  }
  const std::int64_t bias = op == Op::Add ? reading.bias + number : reading.bias - number;
  if ((op == Op::Add || (op == Op::Subtract && !is_swapped)) && is_small(bias)) {
    return known_reading({reading.offset, reading.width, bias});
  }
  return std::nullopt;
}

Known combine(Op op, const Known& a, const Known& b) {
  if (a.constant && b.constant) {
    return {.constant = ir::apply(op, *a.constant, *b.constant)};
  }
  const Known& varying = a.constant ? b : a;
  const std::optional<std::int64_t> number = a.constant ? a.constant : b.constant;
  if (varying.reading && number && is_small(*number)) {
    if (std::optional<Known> result = with_number(op, *varying.reading, *number, a.constant.has_value())) {
      return std::move(*result);
    }
  }
  if ((op == Op::Equal && number == 0) || (op == Op::Xor && number == 1 && varying.is_flag)) {
    return opposite(varying);
  }
  if (op == Op::NotEqual && number == 0) {
    return opposite(opposite(varying));
  }
  if (op == Op::And) {
    return {.is_flag = a.is_flag || b.is_flag, .if_set = both(a.if_set, b.if_set)};
  }
  if (op == Op::Or) {
    return {.is_flag = a.is_flag && b.is_flag, .if_zero = both(a.if_zero, b.if_zero)};
  }
  return {};
}

struct Frame {
  const ir::Function* function = nullptr;
  std::vector<Known> registers;
  ir::BlockId block = 0;
  /// The next instruction of the block.
  std::size_t position = 0;

  [[nodiscard]] Known value_of(const ir::Operand& operand) const {
    return operand.is_constant() ? Known{.constant = operand.constant} : registers[operand.reg];
  }
  void go_to(ir::BlockId next) {
    block = next;
    position = 0;
  }
};

struct Path {
  std::vector<Frame> calls;
  GuardCase passed;
};

class CaseFinder {
 public:
  explicit CaseFinder(const ir::Program& program) : program_(program) {}

  std::vector<GuardCase> find(const ir::Instance& instance) {
    Frame first = frame_of(program_.actions[instance.action].guard);
    for (std::size_t index = 0; index < instance.arguments.size(); ++index) {
      first.registers[index].constant = instance.arguments[index];
    }
    waiting_.emplace_back().calls.push_back(std::move(first));
    std::vector<GuardCase> cases;
    while (!waiting_.empty()) {
      Path path = std::move(waiting_.back());
      waiting_.pop_back();
      if (!is_dropped(path)) {
        cases.push_back(std::move(path.passed));
      }
    }
    return cases;
  }

 private:
  [[nodiscard]] Frame frame_of(ir::FunctionId id) const {
    const ir::Function& function = program_.functions[id];
    return {.function = &function, .registers = std::vector<Known>(function.register_count)};
  }

  /// Follows `path` as far as it can.
  bool is_dropped(Path& path) {
    for (std::size_t work = 0; work < most_instructions; ++work) {
      Frame& frame = path.calls.back();
      const ir::BasicBlock& block = frame.function->blocks[frame.block];
      if (frame.position < block.instructions.size()) {
        if (!execute(block.instructions[frame.position++], path)) {
          return false;
        }
      } else if (!leave(block.terminator, path)) {
        return block.terminator.exit == Exit::Drop;
      }
    }
    return false;
  }

  /// Returns false for an instruction that may have an effect.
  bool execute(const ir::Instruction& instruction, Path& path) const {
    Frame& frame = path.calls.back();
    if (ir::is_binary(instruction.op)) {
      frame.registers[instruction.result] =
          combine(instruction.op, frame.value_of(instruction.a), frame.value_of(instruction.b));
      return true;
    }
    switch (instruction.op) {
      case Op::Move:
        frame.registers[instruction.result] = frame.value_of(instruction.a);
        return true;
      case Op::Load:
        frame.registers[instruction.result] = load(instruction, frame);
        return true;
      case Op::Same:
      case Op::CountOnes:
        frame.registers[instruction.result] = {};
        return true;
      case Op::Store:
      case Op::Copy:
      case Op::Clear:
        return instruction.address.space == ir::Space::Scratch;
      case Op::Call: {
        Frame callee = frame_of(instruction.id);
        std::ranges::transform(instruction.operands, callee.registers.begin(),
                               [&](const ir::Operand& operand) { return frame.value_of(operand); });
        path.calls.push_back(std::move(callee));
        return true;
      }
      default:
        return false;
    }
  }

  static Known load(const ir::Instruction& instruction, const Frame& frame) {
    const ir::Address& address = instruction.address;
    const std::optional<std::int64_t> index = frame.value_of({.reg = address.index}).constant;
    // An index out of bounds lies on a path that no state takes.
    if (address.space != ir::Space::State || instruction.width > widest_field || !index ||
        static_cast<std::uint64_t>(*index) > address.reach) {
      return {};
    }
    return known_reading({address.base + static_cast<std::uint32_t>(*index), instruction.width});
  }

  /// Returns false if the path ends here, or is followed no further.
  bool leave(const ir::Terminator& terminator, Path& path) {
    Frame& frame = path.calls.back();
    switch (terminator.exit) {
      case Exit::Jump:
        frame.go_to(terminator.next);
        return true;
      case Exit::Narrate:
        frame.go_to(terminator.otherwise);
        return true;
      case Exit::Branch:
        return branch(terminator, frame.value_of(terminator.value), path);
      case Exit::Return:
        return return_to_caller(frame.value_of(terminator.value), path);
      default:
        return false;
    }
  }

  bool branch(const ir::Terminator& terminator, const Known& condition, Path& path) {
    if (condition.constant) {
      path.calls.back().go_to(*condition.constant != 0 ? terminator.next : terminator.otherwise);
      return true;
    }
    if (++forks_ > most_forks) {
      return false;
    }
    Path& other = waiting_.emplace_back(Path{path.calls, both(path.passed, condition.if_zero)});
    other.calls.back().go_to(terminator.otherwise);
    path.passed = both(std::move(path.passed), condition.if_set);
    path.calls.back().go_to(terminator.next);
    return true;
  }

  static bool return_to_caller(Known result, Path& path) {
    path.calls.pop_back();
    if (path.calls.empty()) {
      return false;
    }
    Frame& caller = path.calls.back();
    const ir::Instruction& call = caller.function->blocks[caller.block].instructions[caller.position - 1];
    if (call.result != ir::no_register) {
      caller.registers[call.result] = std::move(result);
    }
    return true;
  }

  const ir::Program& program_;
  std::vector<Path> waiting_;
  std::size_t forks_ = 0;
};

}  // namespace

std::vector<GuardCase> guard_cases(const ir::Program& program, ir::InstanceId instance) {
  return CaseFinder(program).find(program.instances[instance]);
}

}  // namespace trawl::checker
