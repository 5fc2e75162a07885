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
class Witness : public model::Narrator {
 public:
  explicit Witness(const Bits& before) : state(before), read_bits(before.size()), before_(before) {}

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

  /// The step runs on this.
  Bits state;
  Bits read_bits;
  std::vector<Span> spans;

 private:
  const Bits& before_;
};

/// A scene's lanes, before they are numbered.
struct Cast {
  std::optional<std::string> lane;
  std::set<std::string> writes_to;
  std::optional<std::string> copies_from;
};

class Director {
 public:
  explicit Director(const Trace& trace)
      : trace_(trace),
        program_(trace.recording->program),
        snapshots_(trace.recording->snapshots),
        stepper_(program_),
        lanes_(program_) {}

  Storyboard direct() {
    board_.slots = slots_of(*trace_.recording);
    for (const Slot& slot : board_.slots) {
      board_.owners.push_back(lanes_.of(slot));
    }
    for (std::size_t position = 0; position < trace_.steps.size(); ++position) {
      add_scene(trace_.steps[position], snapshots_[position], snapshots_[position + 1]);
    }
    number_lanes();
    return std::move(board_);
  }

 private:
  /// The snapshots are copies, because naming an identity makes a note of it.
  void add_scene(const Step& step, Snapshot before, Snapshot after) {
    Scene& scene = board_.scenes.emplace_back();
    Cast& cast = casts_.emplace_back();
    const ir::InstanceId instance = after.move.instance;
    if (instance == ir::time_passes) {
      scene.label = wait_text(step);
      return;
    }
    const Lanes::Actor actor = lanes_.of(instance);
    const std::string arguments =
        step.instance.substr(std::min(step.instance.find('('), step.instance.size()));
    cast.lane = actor.lane;
    scene.label = actor.action + arguments + (step.resumes ? " goes on" : "");
    scene.is_routine = program_.action_of(instance).is_routine && step.faults.empty();

    Witness witness = watch(after.move, before.state);
    scene.spans = std::move(witness.spans);
    for (std::size_t position = 0; position < board_.slots.size(); ++position) {
      const Slot& slot = board_.slots[position];
      const bool is_changed = has_changed(slot, before, after);
      // A step that only refreshes a cache looks at it to see what is new, and is not misled.
      const bool refreshes =
          slot.truth && is_changed && !has_changed(board_.slots[*slot.truth], before, after);
      if (slot.truth && !refreshes && !program_.action_of(instance).is_routine) {
        find_stale_reads(position, before, witness.read_bits, scene.stale_reads);
      }
      if (is_changed && board_.owners[position] != actor.lane) {
        cast.writes_to.insert(board_.owners[position]);
      } else if (refreshes && board_.owners[*slot.truth] != actor.lane && !is_wiped(slot, before, after)) {
        cast.copies_from = board_.owners[*slot.truth];
      }
    }
  }

  /// Whether a changed cache looks as if a restart emptied it.
  [[nodiscard]] bool is_wiped(const Slot& cache, const Snapshot& before, const Snapshot& after) const {
    const std::size_t truth = board_.slots[cache.truth.value_or(0)].offset;
    return !program_.action_of(after.move.instance).is_routine &&
           model::count_ones(after.state.data(), cache.offset, cache.type->bits) == 0 &&
           model::count_ones(before.state.data(), truth, cache.type->bits) != 0;
  }

  Witness watch(const ir::Move& move, const Bits& before) {
    const ir::Action& action = program_.action_of(move.instance);
    const std::size_t pause = program_.pause_of(move.instance, before.data());
    const ir::Arguments& arguments = program_.instances[move.instance].arguments;
    Witness witness(before);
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

  static bool has_changed(const Slot& slot, Snapshot& before, Snapshot& after) {
    // Ranks are renumbered, so only their names tell.
    if (slot.type->has_rank) {
      return parts_of(slot, before.state, before.names) != parts_of(slot, after.state, after.names);
    }
    return !model::same_bits(before.state.data(), slot.offset, after.state.data(), slot.offset,
                             slot.type->bits);
  }

  void find_stale_reads(std::size_t position, Snapshot& seen, const Bits& read_bits,
                        std::vector<StaleRead>& found) const {
    const Slot& cache = board_.slots[position];
    const Slot& truth = board_.slots[cache.truth.value_or(0)];
    const auto misleads = [&](const Part& part) {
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
    const std::vector<Part> true_parts = parts_of(truth, seen.state, seen.names);
    const std::string name = variable_text(truth, seen.names) + keys_text(truth, seen.names);
    for (const Part& part : parts_of(cache, seen.state, seen.names)) {
      const auto real = std::ranges::find(true_parts, part.field, &Part::field);
      if (real != true_parts.end() && misleads(part)) {
        found.push_back(
            {position, part.field.empty() ? name : name + "." + part.field, part.value, real->value});
      }
    }
  }

  void number_lanes() {
    std::vector<std::string> acting;
    std::set<std::string> passive;
    for (const Cast& cast : casts_) {
      if (cast.lane && std::ranges::find(acting, *cast.lane) == acting.end()) {
        acting.push_back(*cast.lane);
      }
      passive.insert(cast.writes_to.begin(), cast.writes_to.end());
      if (cast.copies_from) {
        passive.insert(*cast.copies_from);
      }
    }
    for (const std::string& lane : acting) {
      passive.erase(lane);
    }
    board_.passive_lanes = passive.size();
    board_.lanes.assign(passive.begin(), passive.end());
    board_.lanes.insert(board_.lanes.end(), acting.begin(), acting.end());

    const auto number_of = [this](const std::string& lane) {
      return static_cast<std::size_t>(std::ranges::find(board_.lanes, lane) - board_.lanes.begin());
    };
    for (std::size_t position = 0; position < casts_.size(); ++position) {
      const Cast& cast = casts_[position];
      Scene& scene = board_.scenes[position];
      scene.lane = cast.lane ? std::optional(number_of(*cast.lane)) : std::nullopt;
      scene.copies_from = cast.copies_from ? std::optional(number_of(*cast.copies_from)) : std::nullopt;
      std::ranges::transform(cast.writes_to, std::back_inserter(scene.writes_to), number_of);
      std::ranges::sort(scene.writes_to);
    }
  }

  const Trace& trace_;
  const ir::Program& program_;
  const std::vector<Snapshot>& snapshots_;
  Stepper stepper_;
  Lanes lanes_;
  Storyboard board_;
  std::vector<Cast> casts_;
};

/// A trace that is only told has no states to look into: each step's `instance` is its lane.
Storyboard storyboard_from_words(const Trace& trace) {
  Storyboard board;
  for (const Step& step : trace.steps) {
    const auto lane =
        static_cast<std::size_t>(std::ranges::find(board.lanes, step.instance) - board.lanes.begin());
    if (lane == board.lanes.size()) {
      board.lanes.push_back(step.instance);
    }
    Scene& scene = board.scenes.emplace_back();
    scene.lane = lane;
    scene.label = step.action;
  }
  return board;
}

}  // namespace

std::string StaleRead::text() const {
  return fmt::format("stale read: {} is {} in the cache, but really {}", name, cached, truth);
}

Storyboard storyboard_of(const Trace& trace) {
  return trace.recording ? Director(trace).direct() : storyboard_from_words(trace);
}

}  // namespace trawl::counterexamples
