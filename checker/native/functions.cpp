// Instruction by instruction, mirroring model/interpreter/interpreter.cpp. A register that carries a value
// from one block to another lives on the stack, until LLVM promotes it; the rest are only names for values.
#include "checker/native/functions.h"

#include <cassert>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "checker/explore/step.h"
#include "checker/native/bit_access.h"
#include "checker/native/native_code.h"
#include "model/ir/arithmetic.h"
#include "model/ir/flow.h"

namespace trawl::checker {
namespace {

using ir::Exit;
using ir::Op;

std::int64_t take_choice(Workspace* workspace, std::int64_t lo, std::int64_t hi) noexcept {
  return workspace->choices->take(lo, hi);
}

/// Comes back in two registers, as LLVM's {i64, i64} does.
struct Skipped {
  std::int64_t value;
  std::uint64_t found;
};

Skipped skip_choice(Workspace* workspace) noexcept {
  const std::optional<std::int64_t> value = workspace->choices->skip();
  return {value.value_or(0), value ? 1U : 0U};
}

/// Which registers some block reads before it writes them.
std::vector<bool> carried_registers(const ir::Function& function, const std::vector<ir::BlockId>& blocks) {
  std::vector<bool> carried(function.register_count);
  std::vector<std::size_t> written_in(function.register_count, function.blocks.size());
  for (const ir::BlockId block : blocks) {
    const auto read = [&](ir::Register reg) {
      if (reg != ir::no_register && written_in[reg] != block) {
        carried[reg] = true;
      }
    };
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      ir::for_each_read(instruction, read);
      if (instruction.result != ir::no_register) {
        written_in[instruction.result] = block;
      }
    }
    read(function.blocks[block].terminator.value.reg);
  }
  return carried;
}

std::string_view mnemonic(Op op) {
  switch (op) {
    case Op::Add:
    case Op::AddOverflows:
      return "add";
    case Op::Subtract:
    case Op::SubtractOverflows:
      return "sub";
    case Op::Multiply:
    case Op::MultiplyOverflows:
      return "mul";
    case Op::Divide:
      return "sdiv";
    case Op::Remainder:
      return "srem";
    case Op::And:
      return "and";
    case Op::Or:
      return "or";
    case Op::Xor:
      return "xor";
    case Op::Equal:
      return "eq";
    case Op::NotEqual:
      return "ne";
    case Op::Less:
    case Op::Min:
      return "slt";
    case Op::Max:
      return "sgt";
    default:
      assert(op == Op::LessEqual);
      return "sle";
  }
}

Value emit_binary(Assembly& out, Op op, const Value& a, const Value& b) {
  if (op < Op::Min) {
    return out.value("{} i64 {}, {}", mnemonic(op), a, b);
  }
  if (op >= Op::AddOverflows) {
    const Value pair =
        out.value("call {{i64, i1}} @llvm.s{}.with.overflow.i64(i64 {}, i64 {})", mnemonic(op), a, b);
    return out.value("zext i1 {} to i64", out.value("extractvalue {{i64, i1}} {}, 1", pair));
  }
  const Value holds = out.value("icmp {} i64 {}, {}", mnemonic(op), a, b);
  return op <= Op::Max ? out.value("select i1 {}, i64 {}, i64 {}", holds, a, b)
                       : out.value("zext i1 {} to i64", holds);
}

class FunctionWriter {
 public:
  FunctionWriter(Assembly& out, const ir::Function& function, const Plan::Function& plan)
      : out_(out), function_(function), plan_(plan), carried_(carried_registers(function, plan.blocks)) {}

  void write(ir::FunctionId id) {
    std::string parameters(context_parameters);
    for (std::uint32_t parameter = 0; parameter < function_.parameter_count; ++parameter) {
      parameters += fmt::format(", i64 %p{}", parameter);
    }
    out_.line("define internal {{i64, i64}} @f{}({}) nounwind {} {{", id, parameters,
              plan_.is_inlined ? "alwaysinline" : "noinline");
    write_entry();
    for (const ir::BlockId block : plan_.blocks) {
      out_.line("b{}:", block);
      known_.clear();
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        assign(instruction.result, translate(instruction));
      }
      translate(function_.blocks[block].terminator);
    }
    write_exit();
  }

 private:
  void write_entry() {
    out_.line("%result = alloca i64\n%ending = alloca i64\nstore i64 0, i64* %result");
    for (ir::Register reg = 0; reg < function_.register_count; ++reg) {
      if (carried_[reg]) {
        out_.line("%r{} = alloca i64", reg);
      }
    }
    for (std::uint32_t parameter = 0; parameter < function_.parameter_count; ++parameter) {
      assign(parameter, fmt::format("%p{}", parameter));
    }
    out_.line("br label %b0");
  }

  void write_exit() {
    out_.start_block("%exit");
    const Value result = out_.value("load i64, i64* %result");
    const Value how = out_.value("load i64, i64* %ending");
    const Value half = out_.value("insertvalue {{i64, i64}} undef, i64 {}, 0", result);
    out_.line("ret {{i64, i64}} {}\n}}", out_.value("insertvalue {{i64, i64}} {}, i64 {}, 1", half, how));
  }

  Value read(const ir::Operand& operand) {
    if (operand.is_constant()) {
      return std::to_string(operand.constant);
    }
    Value& value = known_[operand.reg];
    if (value.empty()) {
      value = out_.value("load i64, i64* %r{}", operand.reg);
    }
    return value;
  }

  void assign(ir::Register reg, const Value& value) {
    if (reg == ir::no_register || value.empty()) {
      return;
    }
    known_[reg] = value;
    if (carried_[reg]) {
      out_.line("store i64 {}, i64* %r{}", value, reg);
    }
  }

  Value words_of(ir::Space space) {
    switch (space) {
      case ir::Space::State:
        return "%state";
      case ir::Space::Old:
        return "%old";
      case ir::Space::Scratch:
        return "%scratch";
      case ir::Space::Constants:
        break;
    }
    return out_.value("bitcast %Constants* @constants to i64*");
  }

  BitPlace place(const ir::Address& address) {
    if (address.index == ir::no_register) {
      return {words_of(address.space), address.base};
    }
    return {words_of(address.space), address.base, read(ir::Operand::in(address.index)), address.reach};
  }

  /// Returns the result, if there is one.
  Value translate(const ir::Instruction& instruction) {
    if (ir::is_binary(instruction.op)) {
      const Value a = read(instruction.a);
      return emit_binary(out_, instruction.op, a, read(instruction.b));
    }
    return instruction.op <= Op::CountOnes ? move_data(instruction) : perform(instruction);
  }

  Value move_data(const ir::Instruction& instruction) {
    if (instruction.op == Op::Move) {
      return read(instruction.a);
    }
    const BitPlace target = place(instruction.address);
    switch (instruction.op) {
      case Op::Load:
        return emit_load(out_, target, instruction.width);
      case Op::Store:
        emit_store(out_, target, instruction.width, read(instruction.a));
        return {};
      case Op::Copy:
        emit_copy(out_, target, place(instruction.source), instruction.width);
        return {};
      case Op::Clear:
        emit_clear(out_, target, instruction.width);
        return {};
      case Op::Same:
        return emit_same(out_, target, place(instruction.source), instruction.width);
      default:
        return emit_count_ones(out_, target, instruction.width);
    }
  }

  Value perform(const ir::Instruction& instruction) {
    switch (instruction.op) {
      case Op::Call:
        return call(instruction);
      case Op::Choose:
        return out_.value("call i64 {}(i64* %workspace, i64 {}, i64 {})",
                          Assembly::callee(&take_choice, "i64 (i64*, i64, i64)"), read(instruction.a),
                          read(instruction.b));
      case Op::Inject:
        add_to_label(Step::injected_bit);
        return {};
      case Op::Mark:
        add_to_label(ir::Word{instruction.id} << Step::site_shift);
        return {};
      case Op::Cover:
        out_.set_flag(offsetof(Workspace, premises_held), instruction.id);
        return {};
      case Op::Poll:
        set_ending(ending::interrupted);
        out_.leave_if(out_.must_stop(), "%exit");
        return {};
      case Op::Show:
      case Op::Note:
        return {};
      default:
        throw std::logic_error("a program that needs constraints has no native code");
    }
  }

  Value call(const ir::Instruction& instruction) {
    std::string arguments(context_parameters);
    for (const ir::Operand& operand : instruction.operands) {
      arguments += ", i64 " + read(operand);
    }
    const Value pair = out_.value("call {{i64, i64}} @f{}({})", instruction.id, arguments);
    const Value how = out_.value("extractvalue {{i64, i64}} {}, 1", pair);
    const Value result = out_.value("extractvalue {{i64, i64}} {}, 0", pair);
    out_.line("store i64 {}, i64* %ending", how);
    out_.leave_if(out_.value("icmp ne i64 {}, {}", how, ending::returned), "%exit");
    return result;
  }

  void translate(const ir::Terminator& terminator) {
    switch (terminator.exit) {
      case Exit::Jump:
        out_.line("br label %b{}", terminator.next);
        return;
      case Exit::Narrate:
        out_.line("br label %b{}", terminator.otherwise);
        return;
      case Exit::Branch:
        branch(read(terminator.value), terminator);
        return;
      case Exit::NextChoice:
        next_choice(terminator);
        return;
      case Exit::Return:
        out_.line("store i64 {}, i64* %result", read(terminator.value));
        set_ending(ending::returned);
        break;
      case Exit::Drop:
        set_ending(ending::dropped);
        break;
      case Exit::Cut:
      case Exit::Fail:
        set_ending(Step::label(0, terminator.exit == Exit::Cut ? StepEnd::Cut : StepEnd::Failed, false,
                               terminator.site));
        break;
    }
    out_.line("br label %exit");
  }

  void next_choice(const ir::Terminator& terminator) {
    const Value skipped = out_.value("call {{i64, i64}} {}(i64* %workspace)",
                                     Assembly::callee(&skip_choice, "{i64, i64} (i64*)"));
    const Value found = out_.value("extractvalue {{i64, i64}} {}, 1", skipped);
    const Value taken = out_.new_name();
    out_.line("br i1 {}, label {}, label %b{}", out_.value("icmp ne i64 {}, 0", found), taken,
              terminator.otherwise);
    out_.start_block(taken);
    assign(terminator.value.reg, out_.value("extractvalue {{i64, i64}} {}, 0", skipped));
    out_.line("br label %b{}", terminator.next);
  }

  void branch(const Value& condition, const ir::Terminator& terminator) {
    out_.line("br i1 {}, label %b{}, label %b{}", out_.value("icmp ne i64 {}, 0", condition), terminator.next,
              terminator.otherwise);
  }

  void add_to_label(ir::Word bits) {
    const Value label =
        out_.value("or i64 {}, {}", out_.load_field(offsetof(Workspace, injected), "i64"), bits);
    out_.line("store i64 {}, i64* {}", label, out_.field(offsetof(Workspace, injected), "i64"));
  }

  void set_ending(ir::Word how) { out_.line("store i64 {}, i64* %ending", how); }

  Assembly& out_;
  const ir::Function& function_;
  const Plan::Function& plan_;
  std::vector<bool> carried_;
  /// What registers hold, at this point of the block in hand.
  std::unordered_map<ir::Register, Value> known_;
};

void emit_declarations(Assembly& out, const ir::Bits& constants) {
  for (const std::string_view operation : {"add", "sub", "mul"}) {
    out.line("declare {{i64, i1}} @llvm.s{}.with.overflow.i64(i64, i64)", operation);
  }
  out.line("declare i64 @llvm.ctpop.i64(i64)");
  std::string words;
  for (const ir::Word word : constants) {
    words += fmt::format("i64 {}, ", static_cast<std::int64_t>(word));
  }
  out.line("%Constants = type [{} x i64]", constants.size() + 1);
  out.line("@constants = private constant %Constants [{}i64 0], align 8", words);
}

}  // namespace

void emit_functions(Assembly& out, const ir::Program& program, const Plan& plan) {
  emit_declarations(out, program.constants);
  for (ir::FunctionId id = 0; id < program.functions.size(); ++id) {
    if (!plan.functions[id].blocks.empty()) {
      FunctionWriter(out, program.functions[id], plan.functions[id]).write(id);
    }
  }
}

}  // namespace trawl::checker
