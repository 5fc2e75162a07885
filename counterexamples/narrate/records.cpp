#include "counterexamples/narrate/records.h"

#include <algorithm>
#include <utility>

namespace trawl::counterexamples {
namespace {

const ir::NoteField* field_of(const ir::Note& note, std::string_view label) {
  if (!note.markup) {
    return nullptr;
  }
  const auto found = note.markup->fields.find(label);
  return found == note.markup->fields.end() ? nullptr : &found->second;
}

WatchedStep watch_step(const Recording& recording, model::Interpreter& interpreter, std::size_t step) {
  const ir::Program& program = recording.program;
  const NamedState& snapshot = recording.snapshots[step];
  RecordKeeper keeper(program, step == 0 ? IdentityNames() : recording.snapshots[step - 1].names);
  ir::Bits state = snapshot.origin;
  model::Choices choices(snapshot.move.choices);
  interpreter.set_narrator(&keeper);
  if (step == 0) {
    interpreter.run(program.init, {}, state.data(), choices);
  } else if (snapshot.move.instance != ir::time_passes) {
    const ir::Action& action = program.action_of(snapshot.move.instance);
    const ir::Arguments& arguments = program.instances[snapshot.move.instance].arguments;
    const bool passes = interpreter.evaluate(action.guard, arguments, state.data()).end == model::End::Done;
    keeper.records.clear();
    if (passes) {
      interpreter.run(action.body, arguments, state.data(), choices);
    }
  }
  interpreter.set_narrator(nullptr);
  return {std::move(keeper.records), std::move(keeper.read_bits)};
}

}  // namespace

std::int64_t ValueView::number() const {
  if (!type->is_scalar) {
    return part(type->element, 1).number();
  }
  const std::int64_t code = model::read_scalar(*type, words, offset);
  return type->kind == model::TypeKind::Optional ? code - 1 + type->element->lo : code;
}

std::string_view NoteRecord::tag() const {
  return note != nullptr && note->markup ? std::string_view(note->markup->tag) : "";
}

std::optional<ValueView> NoteRecord::hole(std::size_t number) const {
  const auto found = holes.find(number);
  return found == holes.end() ? std::nullopt
                              : std::optional(ValueView{note->holes[number], found->second.data()});
}

std::optional<ValueView> NoteRecord::value(std::string_view label) const {
  const ir::NoteField* field = field_of(*note, label);
  return field != nullptr && field->hole ? hole(*field->hole) : std::nullopt;
}

std::string NoteRecord::component(std::string_view label) const {
  const ir::NoteField* field = field_of(*note, label);
  return field == nullptr ? "" : field->name;
}

void RecordKeeper::show(const ir::Note& note, std::size_t hole, std::int64_t value, const ir::Word* words,
                        std::size_t offset) {
  const ir::Type& type = *note.holes[hole];
  if (note.kind == ir::NoteKind::Survivor) {
    names_.keep(type, value);
  } else if (note.kind == ir::NoteKind::Fresh) {
    names_.issue(type, value);
  } else if (type.is_scalar) {
    holes_[&note][hole] = {static_cast<ir::Word>(value) - static_cast<ir::Word>(type.bias())};
  } else {
    ir::Bits& bits = holes_[&note][hole] = ir::Bits(model::words_for(type.bits));
    model::copy_bits(bits.data(), 0, words, offset, type.bits);
  }
}

void RecordKeeper::note(const ir::Note& note) {
  records.push_back({.note = &note, .holes = std::exchange(holes_[&note], {}), .names = names_});
}

void RecordKeeper::set_bits(ir::Bits& bits, std::size_t offset, std::size_t width) {
  for (std::size_t done = 0; done < width; done += model::word_bits) {
    const std::size_t stretch = std::min(width - done, model::word_bits);
    model::write_bits(bits.data(), offset + done, stretch, model::low_mask(stretch));
  }
}

std::vector<WatchedStep> watch_steps(const Recording& recording) {
  model::Interpreter interpreter(recording.program);
  std::vector<WatchedStep> steps;
  for (std::size_t step = 0; step < recording.snapshots.size(); ++step) {
    steps.push_back(watch_step(recording, interpreter, step));
  }
  return steps;
}

}  // namespace trawl::counterexamples
