#include "counterexamples/story/rehearsal.h"

#include <algorithm>

#include "counterexamples/narrate/records.h"
#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {
namespace {

using model::TypeKind;

constexpr std::size_t most_rehearsed_steps = 20'000;

class PlainNotes : public model::Narrator {
 public:
  void show(const ir::Note& /*note*/, std::size_t /*hole*/, std::int64_t /*value*/, const ir::Word* /*words*/,
            std::size_t /*offset*/) override {}
  void injected(std::size_t /*fault*/) override {}
  void read(std::size_t /*offset*/, std::size_t /*width*/) override {}
  void note(const ir::Note& note) override {
    if (!note.markup || note.markup->fields.empty()) {
      notes.push_back(&note);
    }
  }

  std::vector<const ir::Note*> notes;
};

/// Ranks are left out because they are renumbered, and differ for no reason that a reader would know.
void mark_visible(Bits& mask, const ir::Type& type, std::size_t offset) {
  if (!type.has_rank) {
    RecordKeeper::set_bits(mask, offset, type.bits);
  } else if (type.kind == TypeKind::Struct) {
    for (const model::Field& field : type.fields) {
      mark_visible(mask, *field.type, offset + field.offset);
    }
  } else if (type.kind == TypeKind::Array) {
    for (std::size_t cell = 0; cell < type.key->count(); ++cell) {
      mark_visible(mask, *type.element, offset + cell * type.element->bits);
    }
  } else if (type.kind == TypeKind::Optional && !type.is_scalar) {
    RecordKeeper::set_bits(mask, offset, 1);
    mark_visible(mask, *type.element, offset + 1);
  }
}

}  // namespace

Rehearsals::Rehearsals(const Recording& recording)
    : recording_(recording),
      stepper_(recording.program),
      visible_(recording.program.state_words()),
      steps_left_(most_rehearsed_steps) {
  std::vector<bool> is_mirrored(recording.program.variables.size());
  for (const ir::Variable& variable : recording.program.variables) {
    if (variable.mirrors) {
      is_mirrored[*variable.mirrors] = true;
    }
  }
  for (std::size_t number = 0; number < is_mirrored.size(); ++number) {
    const ir::Variable& variable = recording.program.variables[number];
    // The library's memory of one process, such as its queue, changes with each event.
    const bool is_private = variable.span.in_library() && variable.per_instance;
    if ((variable.is_shown || is_mirrored[number]) && !variable.mirrors && !is_private) {
      mark_visible(visible_, *variable.type, variable.offset);
    }
  }
}

std::vector<Conduct> Rehearsals::run(Bits state, const std::vector<std::size_t>& steps,
                                     const std::function<void(Bits&)>& interrupt) {
  const ir::Program& program = recording_.program;
  std::vector<Conduct> conduct;
  for (const std::size_t step : steps) {
    steps_left_ -= steps_left_ > 0 ? 1 : 0;
    const ir::Move& move = recording_.snapshots[step].move;
    model::Choices choices(move.choices);
    PlainNotes narrator;
    Conduct& taken = conduct.emplace_back();
    taken.course.end = stepper_.step(move.instance, state, choices, &narrator).end;
    if (taken.course.end != model::End::Done) {
      break;
    }
    if (interrupt && conduct.size() == 1) {
      interrupt(state);
    }
    taken.course.pause = program.pause_of(declared_instance(program, move.instance), state.data());
    taken.course.notes = std::move(narrator.notes);
    std::ranges::transform(state, visible_, std::back_inserter(taken.outcome), std::bit_and());
    if (taken.course.pause == 0) {
      break;
    }
  }
  return conduct;
}

std::optional<std::size_t> parting(const std::vector<Conduct>& left, const std::vector<Conduct>& right) {
  return left == right ? std::nullopt
                       : std::optional<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

bool have_same_course(const std::vector<Conduct>& left, const std::vector<Conduct>& right) {
  return std::ranges::equal(left, right, {}, &Conduct::course, &Conduct::course);
}

}  // namespace trawl::counterexamples
