// Locals have no names in a frame, so a copy is known by its type and, among objects of one kind, by its
// `name`.
#include "counterexamples/diagram/held_copies.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "counterexamples/saved/saved_trace.h"
#include "counterexamples/story/staleness.h"

namespace trawl::counterexamples {
namespace {

using model::TypeForm;
using model::TypeKind;

/// The record that a slot holds, which has no type if the slot is empty or holds no record.
StateSlot record_in(StateSlot slot, const Bits& state) {
  if (slot.type->kind == TypeKind::Optional && !slot.type->is_scalar) {
    const bool is_present = model::read_bits(state.data(), slot.offset, 1) != 0;
    slot.type = is_present ? slot.type->element : nullptr;
    ++slot.offset;
  }
  if (slot.type != nullptr && (slot.type->kind != TypeKind::Struct || slot.type->form != TypeForm::Plain)) {
    slot.type = nullptr;
  }
  return slot;
}

class CopyFinder {
 public:
  CopyFinder(const Recording& recording, const std::vector<StateSlot>& slots)
      : program_(recording.program), slots_(slots) {}

  /// The records among an instance's locals, by the slot of which each is a copy.
  [[nodiscard]] std::map<std::size_t, StateSlot> copies_of(ir::InstanceId instance, const Bits& state) const {
    std::map<std::size_t, StateSlot> copies;
    const ir::Action& action = program_.action_of(instance);
    if (program_.pause_of(instance, state.data()) == 0) {
      return copies;
    }
    const ir::Type* frame = std::ranges::find_if(program_.variables, [&](const ir::Variable& variable) {
                              return variable.offset == action.frame_offset && variable.type->bits != 0;
                            })->type;
    while (frame->kind == TypeKind::Array) {
      frame = frame->element;
    }
    const std::size_t offset = action.frame_offset + (instance - action.first_instance) * action.frame_bits;
    for (const model::Field& field : frame->fields) {
      add({.type = field.type, .offset = offset + field.offset}, state, copies);
    }
    return copies;
  }

 private:
  void add(const StateSlot& local, const Bits& state, std::map<std::size_t, StateSlot>& copies) const {
    const ir::Type& type = *local.type;
    // The fields that a pause does not use are zero.
    if (model::count_ones(state.data(), local.offset, type.bits) == 0) {
      return;
    }
    if (type.form == TypeForm::Fallible) {
      const model::Field& value = type.fields.back();
      add({.type = value.type, .offset = local.offset + value.offset}, state, copies);
    } else if (type.kind == TypeKind::Array) {
      for (std::size_t cell = 0; cell < type.key->count(); ++cell) {
        add({.type = type.element, .offset = local.offset + cell * type.element->bits}, state, copies);
      }
    } else if (const StateSlot record = record_in(local, state); record.type != nullptr) {
      if (const std::optional<std::size_t> original = original_of(record, state)) {
        copies.try_emplace(*original, local);
      }
    }
  }

  [[nodiscard]] std::optional<std::size_t> original_of(const StateSlot& record, const Bits& state) const {
    const model::Field* name = record.type->find_field("name");
    std::vector<std::size_t> found;
    for (std::size_t position = 0; position < slots_.size(); ++position) {
      const StateSlot& slot = slots_[position];
      const bool is_alike = slot.type == record.type ||
                            (slot.type->kind == TypeKind::Optional && slot.type->element == record.type);
      const bool is_named = slot.keys.empty() ||
                            (name != nullptr && name->type == slot.keys.back().type &&
                             slot.keys.back().value ==
                                 model::read_scalar(*name->type, state.data(), record.offset + name->offset));
      if (!slot.truth && is_alike && is_named) {
        found.push_back(position);
      }
    }
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
  }

  const ir::Program& program_;
  const std::vector<StateSlot>& slots_;
};

bool is_current(const StateSlot& local, const StateSlot& original, const Bits& state) {
  const StateSlot copy = record_in(local, state);
  const StateSlot truth = record_in(original, state);
  return truth.type != nullptr &&
         model::same_bits(state.data(), copy.offset, state.data(), truth.offset, truth.type->bits);
}

}  // namespace

std::vector<std::vector<HeldCopy>> stale_copies_held(const Recording& recording, const RunFacts& facts,
                                                     const std::vector<StateSlot>& slots) {
  const CopyFinder finder(recording, slots);
  std::vector<std::vector<HeldCopy>> held;
  std::map<ir::InstanceId, std::size_t> latest_steps;
  std::set<std::pair<ir::InstanceId, std::size_t>> stale;
  for (std::size_t step = 0; step < facts.steps.size(); ++step) {
    NamedState before = recording.snapshots[step];
    NamedState after = recording.snapshots[step + 1];
    if (after.move.instance != ir::time_passes) {
      latest_steps[declared_instance(recording.program, after.move.instance)] = step;
    }
    const auto was_stale = std::exchange(stale, {});
    held.emplace_back();
    for (const auto& [instance, latest] : latest_steps) {
      for (const auto& [slot, local] : finder.copies_of(instance, after.state)) {
        const bool is_changed = has_changed(slots[slot], before, after);
        const bool is_old = was_stale.contains({instance, slot});
        const bool is_stale =
            latest == step ? reads_stale(facts.steps[step]) || (is_old && !is_changed) : is_old || is_changed;
        if (is_stale && !is_current(local, slots[slot], after.state)) {
          stale.emplace(instance, slot);
          held.back().push_back({slot, latest, local});
        }
      }
    }
  }
  return held;
}

}  // namespace trawl::counterexamples
