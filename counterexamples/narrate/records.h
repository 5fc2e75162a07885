// The notes of a step with their values still typed, for programs to read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counterexamples/narrate/recording.h"

namespace trawl::counterexamples {

/// A value inside a state or a record, which must outlive it.
struct ValueView {
  const ir::Type* type = nullptr;
  const ir::Word* words = nullptr;
  std::size_t offset = 0;

  [[nodiscard]] bool is_default() const { return model::count_ones(words, offset, type->bits) == 0; }
  [[nodiscard]] bool is_none() const { return type->kind == model::TypeKind::Optional && is_default(); }
  /// Of a scalar, or of an optional one that is present.
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] ValueView part(const ir::Type* part_type, std::size_t part_offset) const {
    return {part_type, words, offset + part_offset};
  }
};

/// A note that a step runs, or a fault that it injects.
struct NoteRecord {
  /// Null for a fault.
  const ir::Note* note = nullptr;
  std::string fault;
  /// By their numbers. One whose expression fails is missing.
  std::map<std::size_t, ir::Bits> holes;
  /// As they are at that moment.
  IdentityNames names;

  [[nodiscard]] std::string_view tag() const;
  [[nodiscard]] std::optional<ValueView> hole(std::size_t number) const;
  /// The arguments of the tag: a value, or the full name of a component.
  [[nodiscard]] std::optional<ValueView> value(std::string_view label) const;
  [[nodiscard]] std::string component(std::string_view label) const;
};

/// Keeps the records of whatever the interpreter runs, and the bits of the state that it reads.
class RecordKeeper : public model::Narrator {
 public:
  RecordKeeper(const ir::Program& program, IdentityNames names)
      : read_bits(program.state_words()), program_(program), names_(std::move(names)) {}

  void show(const ir::Note& note, std::size_t hole, std::int64_t value, const ir::Word* words,
            std::size_t offset) override;
  void note(const ir::Note& note) override;
  void injected(std::size_t fault) override { records.push_back({.fault = program_.faults[fault]}); }
  void read(std::size_t offset, std::size_t width) override { set_bits(read_bits, offset, width); }

  static void set_bits(ir::Bits& bits, std::size_t offset, std::size_t width);

  std::vector<NoteRecord> records;
  ir::Bits read_bits;

 private:
  const ir::Program& program_;
  IdentityNames names_;
  std::map<const ir::Note*, std::map<std::size_t, ir::Bits>> holes_;
};

struct WatchedStep {
  std::vector<NoteRecord> records;
  /// By its guard too.
  ir::Bits read_bits;
};

/// Runs a recorded run again: `init`, and then each step. The records point into the recording.
std::vector<WatchedStep> watch_steps(const Recording& recording);

}  // namespace trawl::counterexamples
