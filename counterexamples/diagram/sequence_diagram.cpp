// Runs each step again to see which bits it reads, and compares the states around it to see which it changes.
// A read of a cache's bit that differs from the original is a stale read; a change to another lane's variable
// is an arrow.
#include "counterexamples/diagram/sequence_diagram.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "counterexamples/diagram/lanes.h"
#include "counterexamples/narrate/phrases.h"
#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {
namespace {

/// What a step read of the state before it, and where its notes stand.
class ReadRecorder : public model::Narrator {
 public:
  explicit ReadRecorder(const Bits& before) : state(before), read_bits(before.size()), before_(before) {}

  void show(const ir::Note& /*note*/, std::size_t /*hole*/, std::int64_t /*value*/, const ir::Word* /*words*/,
            std::size_t /*offset*/) override {}
  void injected(std::size_t /*fault*/) override {}
  void note(const ir::Note& note) override { spans.push_back(note.span); }

  void read(std::size_t offset, std::size_t width) override {
    for (std::size_t done = 0; done < width; done += model::word_bits) {
      const std::size_t stretch = std::min(width - done, model::word_bits);
      const auto bits_of = [&](const Bits& bits) {
        return model::read_bits(bits.data(), offset + done, stretch);
      };
      const ir::Word untouched = ~(bits_of(state) ^ bits_of(before_)) & model::low_mask(stretch);
      model::write_bits(read_bits.data(), offset + done, stretch, bits_of(read_bits) | untouched);
    }
  }

  /// A copy of the state, for the step to change as it runs.
  Bits state;
  Bits read_bits;
  std::vector<Span> spans;

 private:
  const Bits& before_;
};

/// The lanes that one row touches, by name. They get numbers once all rows are known.
struct LaneNames {
  std::optional<std::string> lane;
  std::set<std::string> writes_to;
  std::optional<std::string> copies_from;
};

class DiagramBuilder {
 public:
  explicit DiagramBuilder(const Trace& trace)
      : trace_(trace),
        program_(trace.recording->program),
        snapshots_(trace.recording->snapshots),
        stepper_(program_),
        lanes_(program_) {}

  SequenceDiagram build() {
    diagram_.slots = slots_of(*trace_.recording);
    for (const StateSlot& slot : diagram_.slots) {
      diagram_.owners.push_back(lanes_.of(slot));
    }
    for (std::size_t position = 0; position < trace_.steps.size(); ++position) {
      add_row(trace_.steps[position], snapshots_[position], snapshots_[position + 1]);
    }
    number_lanes();
    return std::move(diagram_);
  }

 private:
  /// Takes the states by value, because looking up an identity's name changes their tables of names.
  void add_row(const Step& step, NamedState before, NamedState after) {
    DiagramRow& row = diagram_.rows.emplace_back();
    LaneNames& lane_names = lane_names_.emplace_back();
    const ir::InstanceId instance = after.move.instance;
    if (instance == ir::time_passes) {
      row.label = wait_text(step);
      return;
    }
    const Lanes::Actor actor = lanes_.of(instance);
    const std::string arguments =
        step.instance.substr(std::min(step.instance.find('('), step.instance.size()));
    lane_names.lane = actor.lane;
    row.label = actor.action + arguments + (step.resumes ? " goes on" : "");
    row.is_routine = program_.action_of(instance).is_routine && step.faults.empty();

    ReadRecorder witness = watch(after.move, before.state);
    row.spans = std::move(witness.spans);
    for (std::size_t position = 0; position < diagram_.slots.size(); ++position) {
      const StateSlot& slot = diagram_.slots[position];
      const bool is_changed = has_changed(slot, before, after);
      // A step that only refreshes a cache looks at it to see what is new, and is not misled.
      const bool refreshes =
          slot.truth && is_changed && !has_changed(diagram_.slots[*slot.truth], before, after);
      if (slot.truth && !refreshes && !program_.action_of(instance).is_routine) {
        find_stale_reads(position, before, witness.read_bits, row.stale_reads);
      }
      if (is_changed && diagram_.owners[position] != actor.lane) {
        lane_names.writes_to.insert(diagram_.owners[position]);
      } else if (refreshes && diagram_.owners[*slot.truth] != actor.lane && !is_wiped(slot, before, after)) {
        lane_names.copies_from = diagram_.owners[*slot.truth];
      }
    }
  }

  /// Whether a changed cache looks as if a restart emptied it.
  [[nodiscard]] bool is_wiped(const StateSlot& cache, const NamedState& before,
                              const NamedState& after) const {
    const std::size_t truth = diagram_.slots[cache.truth.value_or(0)].offset;
    return !program_.action_of(after.move.instance).is_routine &&
           model::count_ones(after.state.data(), cache.offset, cache.type->bits) == 0 &&
           model::count_ones(before.state.data(), truth, cache.type->bits) != 0;
  }

  ReadRecorder watch(const ir::Move& move, const Bits& before) {
    const ir::Action& action = program_.action_of(move.instance);
    const std::size_t pause = program_.pause_of(move.instance, before.data());
    const ir::Arguments& arguments = program_.instances[move.instance].arguments;
    ReadRecorder witness(before);
    witness.spans.push_back(pause == 0 ? action.span : action.pauses[pause - 1]);
    model::Interpreter& interpreter = stepper_.interpreter();
    interpreter.set_narrator(&witness);
    if (interpreter.evaluate(action.guard, arguments, before.data()).end == model::End::Done) {
      model::Choices choices(move.choices);
      interpreter.run(action.body, arguments, witness.state.data(), choices);
    }
    interpreter.set_narrator(nullptr);
    return witness;
  }

  static bool has_changed(const StateSlot& slot, NamedState& before, NamedState& after) {
    // Renumbering changes the bits of a rank but not its name, so the names are compared.
    if (slot.type->has_rank) {
      return parts_of(slot, before.state, before.names) != parts_of(slot, after.state, after.names);
    }
    return !model::same_bits(before.state.data(), slot.offset, after.state.data(), slot.offset,
                             slot.type->bits);
  }

  void find_stale_reads(std::size_t position, NamedState& seen, const Bits& read_bits,
                        std::vector<StaleRead>& found) const {
    const StateSlot& cache = diagram_.slots[position];
    const StateSlot& truth = diagram_.slots[cache.truth.value_or(0)];
    const auto misleads = [&](const SlotPart& part) {
      const ir::Word* state = seen.state.data();
      for (std::size_t bit = part.offset; bit < part.offset + part.width; ++bit) {
        if (model::read_bits(read_bits.data(), bit, 1) != 0 &&
            !model::same_bits(state, bit, state, truth.offset + (bit - cache.offset), 1)) {
          return true;
        }
      }
      return false;
    };
    if (!misleads({.offset = cache.offset, .width = cache.type->bits})) {
      return;
    }
    const std::vector<SlotPart> true_parts = parts_of(truth, seen.state, seen.names);
    const std::string name = variable_text(truth, seen.names) + keys_text(truth, seen.names);
    for (const SlotPart& part : parts_of(cache, seen.state, seen.names)) {
      const auto real = std::ranges::find(true_parts, part.field, &SlotPart::field);
      if (real != true_parts.end() && misleads(part)) {
        found.push_back(
            {position, part.field.empty() ? name : name + "." + part.field, part.value, real->value});
      }
    }
  }

  void number_lanes() {
    std::vector<std::string> acting;
    std::set<std::string> passive;
    for (const LaneNames& lane_names : lane_names_) {
      if (lane_names.lane && std::ranges::find(acting, *lane_names.lane) == acting.end()) {
        acting.push_back(*lane_names.lane);
      }
      passive.insert(lane_names.writes_to.begin(), lane_names.writes_to.end());
      if (lane_names.copies_from) {
        passive.insert(*lane_names.copies_from);
      }
    }
    for (const std::string& lane : acting) {
      passive.erase(lane);
    }
    diagram_.passive_lanes = passive.size();
    diagram_.lanes.assign(passive.begin(), passive.end());
    diagram_.lanes.insert(diagram_.lanes.end(), acting.begin(), acting.end());

    const auto number_of = [this](const std::string& lane) {
      return static_cast<std::size_t>(std::ranges::find(diagram_.lanes, lane) - diagram_.lanes.begin());
    };
    for (std::size_t position = 0; position < lane_names_.size(); ++position) {
      const LaneNames& lane_names = lane_names_[position];
      DiagramRow& row = diagram_.rows[position];
      row.lane = lane_names.lane ? std::optional(number_of(*lane_names.lane)) : std::nullopt;
      row.copies_from =
          lane_names.copies_from ? std::optional(number_of(*lane_names.copies_from)) : std::nullopt;
      std::ranges::transform(lane_names.writes_to, std::back_inserter(row.writes_to), number_of);
      std::ranges::sort(row.writes_to);
    }
  }

  const Trace& trace_;
  const ir::Program& program_;
  const std::vector<NamedState>& snapshots_;
  Stepper stepper_;
  Lanes lanes_;
  SequenceDiagram diagram_;
  std::vector<LaneNames> lane_names_;
};

/// For a trace with no recorded states, as manifests and recordings give: each step's `instance` is its lane.
SequenceDiagram diagram_from_words(const Trace& trace) {
  SequenceDiagram diagram;
  for (const Step& step : trace.steps) {
    const auto lane =
        static_cast<std::size_t>(std::ranges::find(diagram.lanes, step.instance) - diagram.lanes.begin());
    if (lane == diagram.lanes.size()) {
      diagram.lanes.push_back(step.instance);
    }
    DiagramRow& row = diagram.rows.emplace_back();
    row.lane = lane;
    row.label = step.action;
  }
  return diagram;
}

}  // namespace

std::string StaleRead::text() const {
  return fmt::format("stale read: {} is {} in the cache, but really {}", name, cached, truth);
}

SequenceDiagram sequence_diagram_of(const Trace& trace) {
  return trace.recording ? DiagramBuilder(trace).build() : diagram_from_words(trace);
}

}  // namespace trawl::counterexamples
