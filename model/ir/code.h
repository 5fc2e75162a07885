// The code that every engine runs: functions made of basic blocks over 64-bit registers.
//
// Registers are mutable, belong to one call and are written before they are read. Nothing recurses. Every
// check that the language asks for is an explicit branch to `Fail`, so no instruction can go wrong, and
// every address is in bounds.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace trawl::ir {

using Register = std::uint32_t;
using BlockId = std::uint32_t;
using FunctionId = std::uint32_t;
using SiteId = std::uint32_t;
/// A set of the functions and actions that `stops` properties watch, one bit for each.
using Marks = std::uint16_t;
inline constexpr unsigned most_marks = 14;

inline constexpr Register no_register = std::numeric_limits<Register>::max();

/// A register, or else a constant.
struct Operand {
  Register reg = no_register;
  std::int64_t constant = 0;

  [[nodiscard]] bool is_constant() const { return reg == no_register; }
  static Operand of(std::int64_t value) { return {no_register, value}; }
  static Operand in(Register reg) { return {reg, 0}; }
};

enum class Space : std::uint8_t {
  /// The state that is being read or changed.
  State,
  /// The state before the step; only `step` properties read it.
  Old,
  /// Locals too large for a register: `Program::scratch_bits` for each thread. It need not be cleared,
  /// but stores merge into whole words, so its contents must be defined.
  Scratch,
  /// `Program::constants`.
  Constants,
};

/// The bit at `base + index` of a space.
struct Address {
  Space space = Space::State;
  std::uint32_t base = 0;
  /// Holds a number of bits in 0..reach, or is `no_register` for none.
  Register index = no_register;
  std::uint32_t reach = 0;
};

enum class Op : std::uint8_t {
  Move,  // result = a

  // result = a OP b, signed. Comparisons give 0 or 1.
  Add,  // these three wrap
  Subtract,
  Multiply,
  Divide,  // these two truncate; b is never 0, nor -1 when a is the least value
  Remainder,
  And,
  Or,
  Xor,
  Min,
  Max,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  AddOverflows,
  SubtractOverflows,
  MultiplyOverflows,

  // Each covers `width` bits, which is at least 1.
  Load,       // result = the bits at `address`, zero-extended; width <= 64
  Store,      // the bits at `address` = a, which fits; width <= 64
  Copy,       // the bits at `address` = those at `source`; if they overlap, `address` is not above `source`
  Clear,      // the bits at `address` = 0
  Same,       // result = whether the bits at `address` equal those at `source`
  CountOnes,  // result = how many bits at `address` are set

  Call,    // result, if there is one, = function `id` on `operands`; a callee that ends the path ends it here
  Choose,  // result = Choices::take(a, b); a <= b
  Inject,  // this path injects fault `id`; the budget is handled by plain loads and stores
  Cover,   // the premise `id` held
  Poll,    // ends the path as Interrupted if the stop flag is set

  // Only in programs that need constraints. A linear form is a constant and then one coefficient for each
  // of `Program::unknowns`.
  Decide,      // result = Host::decide(the form in `operands`)
  StartTimer,  // Host::start_timer on the timer at `address`; `operands` is one form, or two for lo..hi.
               // Stores the timer's status, or ends the path at site `id` (negative) or `id + 1` (empty).

  // Only for narration; searches skip them.
  Show,  // the next hole of note `id` is a, or lies at `address` if its type is not scalar; `width` is its
         // index
  Note,  // note `id` is complete

  Mark,  // this path has the marks in `id`, for `stops` properties to see
};

struct Instruction {
  Op op = Op::Move;
  Register result = no_register;
  Operand a;
  Operand b;
  Address address;
  Address source;
  std::uint32_t width = 0;
  std::uint32_t id = 0;
  std::vector<Operand> operands;
};

enum class Exit : std::uint8_t {
  Jump,        // to `next`
  Branch,      // to `next` if `value` is not 0, else to `otherwise`
  NextChoice,  // Choices::skip(): puts the new value in register `value` and goes to `next`, or has none and
               // goes to `otherwise`
  Narrate,     // searches go to `otherwise`. Narration goes to `next`, and to `otherwise` if that code fails
  Return,      // gives `value` to the caller; the outermost return ends the path as Done
  // These end the path from any depth of calls. Each has a `site`.
  Drop,
  Cut,
  Fail,  // `value` is the offending number, if the site shows one
};

struct Terminator {
  Exit exit = Exit::Return;
  Operand value;
  BlockId next = 0;
  BlockId otherwise = 0;
  SiteId site = 0;
};

struct BasicBlock {
  std::vector<Instruction> instructions;
  Terminator terminator;
};

/// What a function, or one that it calls, may do outside narration.
struct Effects {
  bool writes_state = false;
  bool chooses = false;
  /// Inject or Mark, which label the step.
  bool injects = false;
  bool drops = false;
  bool cuts = false;
  bool fails = false;

  bool polls = false;
  /// Decide or StartTimer.
  bool uses_host = false;
};

struct Function {
  std::string name;
  /// The arguments arrive in the first registers.
  std::uint32_t parameter_count = 0;
  std::uint32_t register_count = 0;
  /// Starts at block 0; every block is reachable.
  std::vector<BasicBlock> blocks;
  Effects effects;
  /// Whether it scans the whole state, for `fresh` or to renumber ranks. Its reads are not the model's own.
  bool is_bookkeeping = false;
};

}  // namespace trawl::ir
