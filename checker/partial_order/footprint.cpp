// Each call is followed with the values of its arguments, to a fixed point over its blocks. Memory is not
// modelled: a load may give any code of its type, unless a test fixes it and no store on the way has hit it.
#include "checker/partial_order/footprint.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace trawl::checker::partial_order {
namespace {

using ir::Exit;
using ir::Op;
using model::TypeKind;

/// In the units of `Surveyor::charge`; it takes a few seconds.
constexpr std::uint64_t most_work = 300'000'000;
/// High enough that the limit on work also limits memory.
constexpr std::uint64_t work_to_keep_store = 40;
/// An instance is split only on a field with at most this many codes.
constexpr std::int64_t most_deciding_codes = 16;
constexpr std::size_t most_deciding_fields = 8;

/// A bit for each test whose field may have been written.
using Spoilt = std::uint64_t;

/// What is known on entering a block.
struct BlockEntry {
  bool is_reached = false;
  Spoilt spoilt = 0;
  /// For each live register.
  std::vector<Values> values;
};

struct CallResult {
  Values value;
  Spoilt spoilt = 0;
};

/// One call in progress.
struct CallFrame {
  const ir::Function& function;
  const Outline& outline;
  std::vector<Values> registers;
  Spoilt spoilt = 0;
  std::vector<BlockEntry> entries;
  /// The ranks of the blocks to go through again.
  std::set<std::uint32_t> pending;
  std::optional<CallResult> returned;

  [[nodiscard]] Values value_of(const ir::Operand& operand) const {
    return operand.is_constant() ? Values::only(operand.constant) : registers[operand.reg];
  }
};

/// Jumps ahead, so that a loop settles in a few turns.
Values widened(const Values& before, Values after, std::int64_t ceiling) {
  if (after.hi > before.hi) {
    after.hi = after.hi <= ceiling ? ceiling : Values{}.hi;
  }
  if (after.lo < before.lo) {
    after.lo = after.lo >= 0 ? 0 : Values{}.lo;
  }
  return after;
}

Values any_code(std::size_t width) {
  return width < model::word_bits ? Values{0, static_cast<std::int64_t>(model::low_mask(width))} : Values{};
}

bool is_in_state(const ir::Address& address) {
  return address.space == ir::Space::State || address.space == ir::Space::Old;
}

}  // namespace

/// The making of one footprint.
class Surveyor::Survey {
 public:
  Survey(Surveyor& surveyor, std::span<const Test> tests, bool finds_probes)
      : footprint(surveyor.program_.state_bits),
        surveyor_(surveyor),
        program_(surveyor.program_),
        tests_(tests),
        finds_probes_(finds_probes) {}

  /// Nothing if no path returns.
  std::optional<CallResult> call(ir::FunctionId id, const std::vector<Values>& arguments, Spoilt spoilt) {
    auto key = std::tuple(id, spoilt, arguments);
    if (const auto known = calls_.find(key); known != calls_.end()) {
      return known->second;
    }
    const ir::Function& function = program_.functions[id];
    surveyor_.charge(function.register_count / 4 + function.blocks.size() + 20);
    CallFrame frame{function, surveyor_.outline_of(id), arguments, spoilt};
    frame.registers.resize(function.register_count);
    frame.entries.resize(function.blocks.size());
    flow(frame, 0, false);
    while (!frame.pending.empty()) {
      const std::uint32_t rank = *frame.pending.begin();
      frame.pending.erase(frame.pending.begin());
      go_through(frame, frame.outline.order[rank]);
    }
    calls_.emplace(std::move(key), frame.returned);
    return frame.returned;
  }

  Footprint footprint;
  bool may_drop = false;
  /// The function that renumbers ranks, if it is called. It is not followed.
  std::optional<ir::FunctionId> renumbering;

 private:
  void flow(CallFrame& frame, ir::BlockId to, bool goes_back) {
    const Outline::Block& block = frame.outline.blocks[to];
    BlockEntry& entry = frame.entries[to];
    surveyor_.charge(block.live.size() + 4);
    bool changed = !entry.is_reached || (frame.spoilt & ~entry.spoilt) != 0;
    entry.values.resize(block.live.size());
    for (std::size_t position = 0; position < block.live.size(); ++position) {
      const ir::Register reg = block.live[position];
      Values& known = entry.values[position];
      if (!entry.is_reached) {
        known = frame.registers[reg];
      } else if (known != frame.registers[reg]) {
        const Values joined = either(known, frame.registers[reg]);
        changed = changed || joined != known;
        known = goes_back ? widened(known, joined, frame.outline.registers[reg].ceiling) : joined;
      }
    }
    entry.is_reached = true;
    entry.spoilt |= frame.spoilt;
    if (changed) {
      frame.pending.insert(block.rank);
    }
  }

  void go_through(CallFrame& frame, ir::BlockId id) {
    const std::vector<ir::Register>& live = frame.outline.blocks[id].live;
    for (std::size_t position = 0; position < live.size(); ++position) {
      frame.registers[live[position]] = frame.entries[id].values[position];
    }
    frame.spoilt = frame.entries[id].spoilt;
    const ir::BasicBlock& block = frame.function.blocks[id];
    surveyor_.charge(block.instructions.size());
    for (const ir::Instruction& instruction : block.instructions) {
      const std::optional<Values> result = perform(frame, instruction);
      if (!result) {
        return;
      }
      if (instruction.result != ir::no_register) {
        frame.registers[instruction.result] = *result;
      }
    }
    leave(frame, id);
  }

  void go(CallFrame& frame, ir::BlockId from, ir::BlockId to) {
    flow(frame, to, frame.outline.blocks[to].rank <= frame.outline.blocks[from].rank);
  }

  void leave(CallFrame& frame, ir::BlockId id) {
    const ir::Terminator& terminator = frame.function.blocks[id].terminator;
    switch (terminator.exit) {
      case Exit::Jump:
        return go(frame, id, terminator.next);
      case Exit::Branch:
        branch(frame, id, true);
        return branch(frame, id, false);
      case Exit::NextChoice: {
        go(frame, id, terminator.otherwise);
        const Values& choices = frame.outline.registers[terminator.value.reg].choices;
        frame.registers[terminator.value.reg] = choices.is_empty() ? Values{} : choices;
        return go(frame, id, terminator.next);
      }
      case Exit::Narrate:
        return go(frame, id, terminator.otherwise);
      case Exit::Return: {
        const Values value = frame.value_of(terminator.value);
        const CallResult before = frame.returned.value_or(CallResult{value});
        frame.returned = {either(before.value, value), before.spoilt | frame.spoilt};
        return;
      }
      case Exit::Drop:
        may_drop = true;
        return;
      case Exit::Cut:
      case Exit::Fail:
        footprint.has_outcome = true;
    }
  }

  /// Follows one side of a branch, with what taking it reveals.
  void branch(CallFrame& frame, ir::BlockId id, bool truth) {
    const ir::Terminator& terminator = frame.function.blocks[id].terminator;
    const ir::Instruction* comparison = frame.outline.blocks[id].comparison;
    const ir::Operand left = comparison != nullptr ? comparison->a : terminator.value;
    const ir::Operand right = comparison != nullptr ? comparison->b : ir::Operand::of(0);
    const Values left_before = frame.value_of(left);
    const Values right_before = frame.value_of(right);
    Values a = left_before;
    Values b = right_before;
    assume(comparison != nullptr ? comparison->op : Op::NotEqual, truth, a, b);
    if (a.is_empty() || b.is_empty()) {
      return;
    }
    const auto set = [&](const ir::Operand& operand, const Values& values) {
      if (!operand.is_constant()) {
        frame.registers[operand.reg] = values.is_single() ? Values::only(values.lo) : values;
      }
    };
    set(left, a);
    set(right, b);
    go(frame, id, truth ? terminator.next : terminator.otherwise);
    set(left, left_before);
    set(right, right_before);
  }

  /// The instruction's result, or nothing if no path gets past it.
  std::optional<Values> perform(CallFrame& frame, const ir::Instruction& instruction) {
    const Values a = frame.value_of(instruction.a);
    const Values b = frame.value_of(instruction.b);
    switch (instruction.op) {
      case Op::Move:
        return a;
      case Op::Load:
        return load(frame, instruction);
      case Op::Store:
        write(frame, instruction, a);
        return Values{};
      case Op::Clear:
        write(frame, instruction, Values::only(0));
        return Values{};
      case Op::Copy:
        read(frame, instruction.source, instruction.width);
        write(frame, instruction, Values{});
        return Values{};
      case Op::Same:
        read(frame, instruction.address, instruction.width);
        read(frame, instruction.source, instruction.width);
        return Values{0, 1};
      case Op::CountOnes:
        read(frame, instruction.address, instruction.width);
        return Values{0, instruction.width};
      case Op::Call:
        return call_from(frame, instruction);
      case Op::Choose:
        return Values{a.lo, std::max(a.lo, b.hi)};
      default:
        return instruction.op <= Op::MultiplyOverflows ? combine(instruction.op, a, b) : Values{};
    }
  }

  std::optional<Values> call_from(CallFrame& frame, const ir::Instruction& instruction) {
    const ir::Function& callee = program_.functions[instruction.id];
    if (callee.is_bookkeeping && callee.effects.writes_state) {
      renumbering = instruction.id;
      return Values{};
    }
    std::vector<Values> arguments;
    arguments.reserve(instruction.operands.size());
    for (const ir::Operand& operand : instruction.operands) {
      arguments.push_back(frame.value_of(operand));
    }
    const std::optional<CallResult> returned = call(instruction.id, arguments, frame.spoilt);
    if (!returned) {
      return std::nullopt;
    }
    frame.spoilt = returned->spoilt;
    return returned->value;
  }

  template <typename Visit>
  void for_each_field(const CallFrame& frame, const ir::Address& address, std::size_t width, Visit visit) {
    const Values index = address.index == ir::no_register ? Values::only(0) : frame.registers[address.index];
    const std::int64_t last = std::min<std::int64_t>(index.hi, address.reach);
    std::int64_t first = std::max<std::int64_t>(index.lo, 0);
    if (first > last) {
      return;
    }
    first += ((index.residue - first) % index.stride + index.stride) % index.stride;
    for (std::int64_t at = first; at <= last; at += index.stride) {
      surveyor_.charge(2 + width / model::word_bits);
      visit(BitRange{address.base + static_cast<std::size_t>(at), width});
    }
  }

  void read(const CallFrame& frame, const ir::Address& address, std::size_t width) {
    if (is_in_state(address)) {
      for_each_field(frame, address, width,
                     [&](BitRange field) { footprint.reads.add_range(field.offset, width); });
    }
  }

  void write(CallFrame& frame, const ir::Instruction& instruction, const Values& codes) {
    if (!is_in_state(instruction.address)) {
      return;
    }
    for_each_field(frame, instruction.address, instruction.width, [&](BitRange field) {
      footprint.writes.add_range(field.offset, field.width);
      surveyor_.charge(footprint.stores.insert({field, codes}).second ? work_to_keep_store : 0);
      for (std::size_t number = 0; number < tests_.size(); ++number) {
        if (tests_[number].field.overlaps(field)) {
          frame.spoilt |= Spoilt{1} << number;
        }
      }
    });
  }

  Values load(const CallFrame& frame, const ir::Instruction& instruction) {
    const ir::Address& address = instruction.address;
    if (address.space == ir::Space::Scratch) {
      return any_code(instruction.width);
    }
    std::optional<Values> result;
    for_each_field(frame, address, instruction.width, [&](BitRange field) {
      Values codes;
      if (is_in_state(address)) {
        note_load(frame, instruction, field);
        codes = codes_at(field, frame.spoilt);
      } else {
        codes = Values::only(field.code_in(program_.constants.data()));
      }
      result = result ? either(*result, codes) : codes;
    });
    return result.value_or(any_code(instruction.width));
  }

  [[nodiscard]] Values codes_at(const BitRange& field, Spoilt spoilt) const {
    for (std::size_t number = 0; number < tests_.size(); ++number) {
      if (tests_[number].field == field && (spoilt >> number & 1) == 0) {
        return Values::only(tests_[number].code);
      }
    }
    return surveyor_.codes_of(field);
  }

  void note_load(const CallFrame& frame, const ir::Instruction& load, const BitRange& field) {
    if (finds_probes_ && load.result != ir::no_register &&
        !frame.outline.registers[load.result].has_other_uses) {
      for (const ir::Instruction* use : frame.outline.registers[load.result].comparisons) {
        const bool is_left = use->a.is_constant();
        footprint.probes.insert({field, use->op, is_left ? use->a.constant : use->b.constant, is_left});
      }
      return;
    }
    footprint.reads.add_range(field.offset, field.width);
    std::vector<BitRange>& deciding = footprint.deciding;
    const bool is_fixed =
        load.address.index == ir::no_register || frame.registers[load.address.index].is_single();
    if (is_fixed && deciding.size() < most_deciding_fields &&
        surveyor_.codes_of(field).hi < most_deciding_codes && std::ranges::count(deciding, field) == 0 &&
        std::ranges::none_of(tests_, [&](const Test& test) { return test.field.overlaps(field); })) {
      deciding.push_back(field);
    }
  }

  Surveyor& surveyor_;
  const ir::Program& program_;
  std::span<const Test> tests_;
  bool finds_probes_;
  std::map<std::tuple<ir::FunctionId, Spoilt, std::vector<Values>>, std::optional<CallResult>> calls_;
};

Surveyor::Surveyor(const ir::Program& program, const std::atomic<bool>& stop)
    : program_(program), stop_(stop), scalars_(program.state_bits), outlines_(program.functions.size()) {
  for (const ir::Variable& variable : program.variables) {
    note_scalars(*variable.type, variable.offset);
  }
}

Footprint Surveyor::of_instance(ir::InstanceId instance, std::span<const Test> tests) {
  charge(program_.state_words());
  std::vector<Values> arguments;
  for (const std::int64_t argument : program_.instances[instance].arguments) {
    arguments.push_back(Values::only(argument));
  }
  const ir::Action& action = program_.action_of(instance);
  Survey survey(*this, tests, false);
  Footprint& footprint = survey.footprint;
  const bool guard_may_pass = survey.call(action.guard, arguments, 0).has_value();
  footprint.guard_reads = footprint.reads;
  footprint.guard_may_drop = survey.may_drop;
  if (guard_may_pass && survey.call(action.body, arguments, 0)) {
    footprint.has_outcome = true;
  }
  if (survey.renumbering) {
    add_renumbering(*survey.renumbering, footprint);
  }
  return std::move(footprint);
}

Footprint Surveyor::of_property(ir::FunctionId condition, const std::vector<Values>& arguments) {
  charge(program_.state_words());
  Survey survey(*this, {}, true);
  survey.call(condition, arguments, 0);
  return std::move(survey.footprint);
}

/// Every step ends by closing the gaps between ranks. It starts with none, so that does nothing unless the
/// step has written where ranks are kept.
void Surveyor::add_renumbering(ir::FunctionId function, Footprint& footprint) {
  if (!renumbering_) {
    Survey survey(*this, {}, false);
    survey.call(function, {}, 0);
    renumbering_ = std::make_unique<Footprint>(std::move(survey.footprint));
  }
  if (footprint.writes.meets(renumbering_->reads)) {
    charge(work_to_keep_store * renumbering_->stores.size());
    footprint.reads.add_all(renumbering_->reads);
    footprint.writes.add_all(renumbering_->writes);
    footprint.stores.insert(renumbering_->stores.begin(), renumbering_->stores.end());
  }
}

Values Surveyor::codes_of(const BitRange& field) const {
  const ir::Type* type = scalars_[field.offset];
  if (type == nullptr || type->bits != field.width || field.width >= model::word_bits) {
    return any_code(field.width);
  }
  return {0, type->hi - type->bias()};
}

void Surveyor::note_scalars(const ir::Type& type, std::size_t offset) {
  if (type.bits == 0 || type.kind == TypeKind::Timer) {
    return;
  }
  if (type.is_scalar) {
    scalars_[offset] = &type;
  } else if (type.kind == TypeKind::Optional) {
    note_scalars(*type.element, offset + 1);
  } else if (type.kind == TypeKind::Struct) {
    for (const model::Field& field : type.fields) {
      note_scalars(*field.type, offset + field.offset);
    }
  } else if (type.kind == TypeKind::Array || type.kind == TypeKind::Queue) {
    const std::size_t first = type.kind == TypeKind::Queue ? type.length_bits() : 0;
    for (std::size_t cell = first; cell < type.bits && type.element->bits != 0; cell += type.element->bits) {
      note_scalars(*type.element, offset + cell);
    }
  }
}

const Outline& Surveyor::outline_of(ir::FunctionId function) {
  if (!outlines_[function]) {
    const ir::Function& code = program_.functions[function];
    charge(8 * code.blocks.size() * model::words_for(code.register_count));
    outlines_[function] = std::make_unique<Outline>(code);
  }
  return *outlines_[function];
}

void Surveyor::charge(std::uint64_t work) {
  work_ += work;
  if (work_ > most_work || stop_.load(std::memory_order_relaxed)) {
    throw TooCostly();
  }
}

}  // namespace trawl::checker::partial_order
