#include "checker/checkpoint/fingerprint.h"

#include <algorithm>
#include <initializer_list>

#include "checker/checkpoint/bytes.h"
#include "checker/explore/expander.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {
namespace {

/// Raise it with any change to what an instruction means, to how states are judged, or to which state stands
/// for an orbit. The sample of steps is only a second line of defence.
constexpr std::uint64_t search_revision = 1;
constexpr std::uint64_t most_samples = 512;

class Fingerprint {
 public:
  template <typename... Values>
  void add(Values... values) {
    add_words(std::initializer_list<std::uint64_t>{static_cast<std::uint64_t>(values)...});
  }

  void add_words(std::span<const std::uint64_t> words) {
    ByteWriter writer;
    writer.numbers(words);
    value_ = checksum(writer.bytes(), value_);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

void add_instruction(Fingerprint& print, const ir::Instruction& instruction) {
  print.add(instruction.op, instruction.result, instruction.width, instruction.id, instruction.a.reg,
            instruction.a.constant, instruction.b.reg, instruction.b.constant, instruction.operands.size());
  for (const ir::Address& address : {instruction.address, instruction.source}) {
    print.add(address.space, address.base, address.index);
  }
  for (const ir::Operand& operand : instruction.operands) {
    print.add(operand.reg, operand.constant);
  }
}

void add_function(Fingerprint& print, const ir::Function& function) {
  print.add(function.parameter_count, function.blocks.size());
  for (const ir::BasicBlock& block : function.blocks) {
    const ir::Terminator& end = block.terminator;
    print.add(block.instructions.size(), end.exit, end.value.reg, end.value.constant, end.next, end.otherwise,
              end.site);
    for (const ir::Instruction& instruction : block.instructions) {
      add_instruction(print, instruction);
    }
  }
}

void add_parameters(Fingerprint& print, const ir::Parameters& parameters) {
  print.add(parameters.types.size());
  for (const ir::Type* type : parameters.types) {
    print.add(type->kind, type->lo, type->hi);
  }
}

}  // namespace

std::uint64_t source_fingerprint(const ir::Program& program) {
  std::vector<std::uint64_t> files;
  for (const SourcePtr& source : program.imports) {
    if (!source->is_library()) {
      files.push_back(checksum(source->text()));
    }
  }
  // Another release may list the imports in another order, or more than once.
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  files.push_back(checksum(program.source->text()));
  Fingerprint print;
  print.add_words(files);
  return print.value();
}

std::uint64_t code_fingerprint(const SearchContext& context) {
  const ir::Program& program = context.program;
  Fingerprint print;
  print.add(search_revision, program.state_bits, program.init, program.time, program.sites.size(),
            program.premises.size(), program.functions.size(), program.actions.size(),
            program.properties.size());
  print.add_words(program.blank_state);
  print.add_words(program.constants);
  for (const ir::Function& function : program.functions) {
    add_function(print, function);
  }
  for (const ir::Action& action : program.actions) {
    print.add(action.role, action.is_strong, action.is_optional, action.is_urgent, action.first_instance,
              action.guard, action.body, action.frame_offset, action.frame_bits, action.pause_bits);
    add_parameters(print, action.parameters);
  }
  for (const ir::Property& property : program.properties) {
    print.add(property.kind, property.form, property.condition, property.trigger.has_value(),
              property.trigger.value_or(0));
    add_parameters(print, property.parameters);
  }
  for (const std::size_t offset : program.timers) {
    print.add(offset);
  }
  for (const ir::Type* type : context.symmetry.reduced_types()) {
    print.add(checksum(type->name), type->hi);
  }
  return print.value();
}

std::uint64_t step_fingerprint(const SearchContext& context, std::uint64_t expanded,
                               const std::function<const ir::Word*(std::uint64_t number)>& state_at) {
  Expander expander(context.engine, nullptr);
  Canonicaliser canonicaliser(context.symmetry);
  Fingerprint print;
  const std::uint64_t samples = std::min(expanded, most_samples);
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    expander.expand(state_at(sample * expanded / samples), [&](Steps steps) {
      for (const Step step : steps) {
        print.add(step.instance(), step.end());
        if (step.end() == StepEnd::Changed) {
          canonicaliser.canonicalise(step.successor());
          print.add_words({step.successor(), context.program.state_words()});
        }
      }
    });
  }
  return print.value();
}

}  // namespace trawl::checker
