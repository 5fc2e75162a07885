#include "counterexamples/story/hindsight.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "counterexamples/story/rehearsal.h"

namespace trawl::counterexamples {
namespace {

using Bearing = OutdatedRead::Bearing;
using Source = OutdatedRead::Source;

bool is_refused(const Fact& fact) {
  return is_write(fact.verb) && fact.effect == Effect::Refused;
}

/// A write that a fault holds up or loses counts, since its sender meant it.
bool has_effect(const StepFacts& step) {
  return !step.changes.empty() || std::ranges::any_of(step.facts, [](const Fact& fact) {
    return is_write(fact.verb) && fact.effect != Effect::Refused && fact.effect != Effect::Unchanged;
  });
}

bool is_same_object(const ObjectName& left, const ObjectName& right) {
  return !left.kind.empty() && left.kind == right.kind && left.key == right.key;
}

/// A cell that a step reads and does not write.
struct Sighting {
  std::size_t step = 0;
  StateCell cell;
  /// The cell itself, unless that is a cache's.
  StateCell truth;
  Picture seen;
  /// This step, and those that go on from it.
  std::vector<std::size_t> rest;
};

class Hindsight {
 public:
  Hindsight(const Recording& recording, const Vocabulary& vocabulary, std::vector<StepFacts>& steps)
      : recording_(recording),
        program_(recording.program),
        vocabulary_(vocabulary),
        steps_(steps),
        rehearsals_(recording) {}

  void review(std::size_t step, const Bits& read_bits) {
    StepFacts& facts = at(step);
    for (OutdatedRead& read : facts.outdated_reads) {
      complete(read, step);
    }
    const auto hears = [](const Fact& fact) { return fact.verb == Verb::Hear; };
    if (facts.is_routine || std::ranges::any_of(facts.facts, hears)) {
      return;
    }
    for (const Sighting& sighting : sightings(step, read_bits)) {
      add_deciding_fields(sighting);
      const Picture truth = vocabulary_.picture(sighting.truth, step - 1);
      if (std::optional<OutdatedRead> read =
              discrepancies(sighting.seen, truth).empty() ? overtaken(sighting) : stale(sighting, truth)) {
        facts.outdated_reads.push_back(std::move(*read));
      }
    }
  }

  void add_undelivered(std::size_t step, const Cast& cast) {
    StepFacts& facts = at(step);
    const Bits everything(program_.state_words(), ~ir::Word{0});
    for (const ir::Variable& variable : program_.variables) {
      if (!variable.mirrors || facts.actor.process.component.empty()) {
        continue;
      }
      for (const StateCell& cell : cells_in(whole_of(variable), everything)) {
        if (cast.owner_of(cell) == facts.actor.process) {
          add_writes_unheard(cell, step);
        }
      }
    }
    std::ranges::stable_sort(facts.undelivered, {}, &UndeliveredEvent::written_in);
    for (Fact& fact : facts.facts) {
      if (fact.verb == Verb::Hear && !fact.words.empty()) {
        tell_what_is_skipped(fact, facts.undelivered);
      }
    }
  }

 private:
  StepFacts& at(std::size_t step) { return steps_[step - 1]; }
  [[nodiscard]] const Bits& state_before(std::size_t step) const { return recording_.snapshots[step].origin; }
  [[nodiscard]] const Bits& state_after(std::size_t step) const { return recording_.snapshots[step].state; }

  /// With its versions, so that no write goes unnoticed.
  [[nodiscard]] std::string exact_text(const StateCell& cell, std::size_t steps) const {
    IdentityNames names = recording_.snapshots[steps].names;
    return names.formatter().value(*cell.type, state_after(steps).data(), cell.offset);
  }

  void add_writes_unheard(const StateCell& cache, std::size_t step) {
    const StateCell truth = original_of(program_, cache);
    const Bits& state = state_after(step - 1);
    if (model::same_bits(state.data(), cache.offset, state.data(), truth.offset, cache.type->bits)) {
      return;
    }
    const std::string cached = exact_text(cache, step - 1);
    std::string later = exact_text(truth, step - 1);
    for (std::size_t write = step - 1; write > 0 && later != cached; --write) {
      std::string earlier = exact_text(truth, write - 1);
      if (earlier != later) {
        const Picture written = vocabulary_.picture(truth, write);
        at(step).undelivered.push_back(
            {(written.is_absent ? vocabulary_.picture(truth, write - 1) : written).object, write});
      }
      later = std::move(earlier);
    }
  }

  /// A relist is no more than a quick delivery, unless it hides that an object has gone, or how it ended.
  void tell_what_is_skipped(Fact& relist, const std::vector<UndeliveredEvent>& events) {
    const auto is_removal = [&](const UndeliveredEvent& event) {
      return std::ranges::any_of(at(event.written_in).facts, [&](const Fact& fact) {
        return fact.effect == Effect::Removed && is_same_object(fact.object, event.object);
      });
    };
    for (auto event = events.begin(); event != events.end(); ++event) {
      const auto hides_it = [&](const UndeliveredEvent& later) {
        return is_same_object(later.object, event->object) && (is_removal(*event) || is_removal(later));
      };
      if (event->object.kind == relist.object.kind && std::any_of(event + 1, events.end(), hides_it)) {
        relist.words += fmt::format(", which skips the {} {} in step {}",
                                    is_removal(*event) ? "deletion of" : "change to", event->object.text,
                                    event->written_in);
        relist.is_routine = false;
        relist.is_reason = true;
        return;
      }
    }
  }

  std::vector<std::size_t> rest_of(std::size_t step) {
    std::vector<std::size_t> rest;
    for (std::size_t later = step; later <= steps_.size(); ++later) {
      if (at(later).begun_in == at(step).begun_in) {
        rest.push_back(later);
      }
    }
    return rest;
  }

  [[nodiscard]] std::vector<Discrepancy> changes_in(std::size_t step, const StateCell& cell) const {
    if (!cell.type->has_rank && cell.has_same_bits(state_before(step), state_after(step))) {
      return {};
    }
    return discrepancies(vocabulary_.picture(cell, step - 1), vocabulary_.picture(cell, step));
  }

  /// The last step before `step` that changed the field, or the cell as a whole; else 0.
  [[nodiscard]] std::size_t last_change(const StateCell& cell, const Discrepancy& wrong,
                                        std::size_t step) const {
    const auto is_that = [&](const Discrepancy& change) {
      return change.form != Discrepancy::Form::Value ||
             (wrong.form == Discrepancy::Form::Value && change.field == wrong.field);
    };
    while (--step > 0 && std::ranges::none_of(changes_in(step, cell), is_that)) {
    }
    return step;
  }

  std::vector<Sighting> sightings(std::size_t step, const Bits& read_bits) {
    std::vector<Sighting> found;
    std::set<std::size_t> mirrored;
    // A write runs the user's handlers, and what those read is not the writer's concern.
    const bool is_own_code =
        at(step).place.line != 0 && std::ranges::none_of(at(step).facts, [](const Fact& fact) {
          return is_write(fact.verb) && (fact.effect == Effect::Done || fact.effect == Effect::Removed);
        });
    for (const ir::Variable& variable : program_.variables) {
      if (!variable.mirrors && !(is_users(variable) && is_own_code) &&
          vocabulary_.kind_stored_in(variable) == nullptr) {
        continue;
      }
      for (const StateCell& cell : cells_in(whole_of(variable), read_bits)) {
        Sighting sighting{step, cell, original_of(program_, cell), vocabulary_.picture(cell, step - 1)};
        if (variable.mirrors) {
          mirrored.insert(sighting.truth.offset);
        }
        if (!cell.type->has_timer && !is_written(sighting)) {
          found.push_back(std::move(sighting));
        }
      }
    }
    // A read from a cache looks at the truth too, but only to say whether it is out of date.
    std::erase_if(found, [&](const Sighting& each) { return mirrored.contains(each.cell.offset); });
    const std::vector<std::size_t> rest = found.empty() ? std::vector<std::size_t>() : rest_of(step);
    for (Sighting& sighting : found) {
      sighting.rest = rest;
    }
    return found;
  }

  /// A step that writes through its cache to the truth has still gone by what the cache held.
  bool is_written(const Sighting& sighting) {
    const bool is_changed = !changes_in(sighting.step, sighting.cell).empty();
    if (sighting.cell.variable->mirrors) {
      return is_changed && changes_in(sighting.step, sighting.truth).empty();
    }
    return is_changed || std::ranges::any_of(at(sighting.step).facts, [&](const Fact& fact) {
             return is_write(fact.verb) && is_same_object(fact.object, sighting.seen.object);
           });
  }

  /// Gives a read the fields on which its reader's course depends. A step that goes on without a word of its
  /// own also gets a read for each of the user's variables that it turns on.
  void add_deciding_fields(const Sighting& sighting) {
    StepFacts& step = at(sighting.step);
    const auto read = std::ranges::find_if(step.facts, [&](const Fact& fact) {
      return fact.verb == Verb::Get && is_same_object(fact.object, sighting.seen.object);
    });
    const bool is_unexplained = sighting.seen.object.kind.empty() && step.begun_in != sighting.step &&
                                std::ranges::none_of(step.facts, [](const Fact& fact) {
                                  return fact.verb == Verb::Say && !fact.is_routine && fact.place.line != 0;
                                });
    if (read != step.facts.end() && !read->object.is_external) {
      read->fields = deciding_fields(sighting);
    } else if (std::vector<NamedValue> fields =
                   is_unexplained ? deciding_fields(sighting) : std::vector<NamedValue>();
               !fields.empty()) {
      // What a request answers comes first, and what the step does with it afterwards.
      const auto after_answer = std::ranges::find_if(step.facts, [](const Fact& fact) {
        return fact.route != Route::Request && fact.route != Route::Cache;
      });
      step.facts.insert(after_answer,
                        {.verb = Verb::Get, .object = sighting.seen.object, .fields = std::move(fields)});
    }
  }

  std::vector<NamedValue> deciding_fields(const Sighting& sighting) {
    std::vector<NamedValue> fields;
    if (rehearsals_.is_spent()) {
      return fields;
    }
    const Bits& state = state_before(sighting.step);
    const std::vector<Conduct> actual = rehearsals_.run(state, sighting.rest);
    const auto turns = [&](const Bits& other) {
      const std::vector<Conduct> varied = rehearsals_.run(other, sighting.rest);
      return varied.front().course.end == model::End::Done && !have_same_course(actual, varied);
    };
    for (const PicturePart& part : sighting.seen.parts) {
      if (!goes_without_saying(sighting.seen, part) &&
          std::ranges::any_of(variations(state, *part.type, sighting.cell.offset + part.offset), turns)) {
        fields.push_back({part.path, part.text});
      }
    }
    return fields;
  }

  /// Copies the part in which they differ, or else all, from one cell to another.
  static void mend(Bits& state, const StateCell& cell, const Picture& seen, const Discrepancy* wrong,
                   ValueView truth) {
    const auto part = wrong == nullptr || wrong->form != Discrepancy::Form::Value
                          ? seen.parts.end()
                          : std::ranges::find(seen.parts, wrong->field, &PicturePart::path);
    const std::size_t offset = part == seen.parts.end() ? 0 : part->offset;
    model::copy_bits(state.data(), cell.offset + offset, truth.words, truth.offset + offset,
                     part == seen.parts.end() ? cell.type->bits : part->type->bits);
  }

  /// Keeps those for which `matters`, unless that is none.
  static void narrow(std::vector<Discrepancy>& all, const std::function<bool(const Discrepancy&)>& matters) {
    std::vector<Discrepancy> kept;
    std::ranges::copy_if(all, std::back_inserter(kept), matters);
    if (!kept.empty()) {
      all = std::move(kept);
    }
  }

  /// Finds the first step from `first` on in which the reader changes something, or is refused.
  void find_consequence(OutdatedRead& read, const std::vector<std::size_t>& rest, std::size_t first) {
    for (const std::size_t step : rest) {
      const bool acts = has_effect(at(step));
      if (step >= first && (acts || std::ranges::any_of(at(step).facts, is_refused))) {
        read.acted_in = step;
        read.bearing = acts ? Bearing::Action : Bearing::Refusal;
        return;
      }
    }
  }

  /// For a read that the library itself says is out of date. No variable holds what was read.
  void complete(OutdatedRead& read, std::size_t step) {
    const ir::Variable& store = *vocabulary_.kind_named(read.object.kind)->store;
    const StateCell objects = whole_of(store);
    const std::size_t position =
        (std::exchange(read.cell, std::nullopt).value() - store.offset) / store.type->element->bits;
    const StateCell truth = objects.at(store.type->key->lo + static_cast<std::int64_t>(position));
    read.changed_in = last_change(truth, read.discrepancies.front(), step);
    find_consequence(read, rest_of(step), step);
    read.bearing = Bearing::Unknown;
    if (read.source == Source::Cache && read.changed_in != 0) {
      at(step).undelivered.push_back({read.object, read.changed_in});
    }
  }

  std::optional<OutdatedRead> stale(const Sighting& sighting, const Picture& truth) {
    OutdatedRead read{.object = sighting.seen.is_absent ? truth.object : sighting.seen.object,
                      .discrepancies = discrepancies(sighting.seen, truth),
                      .cell = sighting.cell.offset};
    const Bits& state = state_before(sighting.step);
    const auto mended = [&](const Discrepancy* wrong) {
      Bits other = state;
      mend(other, sighting.cell, sighting.seen, wrong, sighting.truth.in(state));
      return rehearsals_.run(other, sighting.rest);
    };
    if (!rehearsals_.is_spent()) {
      const std::vector<Conduct> actual = rehearsals_.run(state, sighting.rest);
      const std::vector<Conduct> informed = mended(nullptr);
      if (const std::optional<std::size_t> position = parting(actual, informed)) {
        const bool would_do_more =
            informed.back().course.end == model::End::Done &&
            (informed.back().course.pause != 0 || informed.back().outcome != actual.back().outcome);
        read.bearing = would_do_more ? Bearing::Omission : Bearing::None;
        find_consequence(read, sighting.rest, sighting.rest[*position]);
        narrow(read.discrepancies, [&](const Discrepancy& wrong) { return mended(&wrong) != actual; });
      } else if (actual.back().course.end == model::End::Done) {
        read.bearing = Bearing::None;
      }
    }
    read.changed_in = last_change(sighting.truth, read.discrepancies.front(), sighting.step);
    return read;
  }

  /// Compares the reader that is interrupted by the others' changes with one that starts after them.
  std::optional<OutdatedRead> overtaken(const Sighting& sighting) {
    const auto last = std::find_if(sighting.rest.rbegin(), sighting.rest.rend(), [&](std::size_t step) {
      return has_effect(at(step)) || std::ranges::any_of(at(step).facts, is_refused);
    });
    if (last == sighting.rest.rend() || *last == sighting.step || rehearsals_.is_spent()) {
      return std::nullopt;
    }
    const Picture truth = vocabulary_.picture(sighting.truth, *last - 1);
    OutdatedRead read{.object = sighting.seen.is_absent ? truth.object : sighting.seen.object,
                      .source = Source::Overtaken,
                      .bearing = Bearing::None,
                      .discrepancies = discrepancies(sighting.seen, truth),
                      .cell = sighting.cell.offset};
    std::erase_if(read.discrepancies, [&](const Discrepancy& wrong) {
      const std::size_t step = last_change(sighting.truth, wrong, *last);
      return step <= sighting.step || at(step).begun_in == at(sighting.step).begun_in;
    });
    if (read.discrepancies.empty()) {
      return std::nullopt;
    }
    const auto part_of = [&](const std::vector<Discrepancy>& changes) {
      const auto change = [&](Bits& state) {
        for (const Discrepancy& wrong : changes) {
          mend(state, sighting.cell, sighting.seen, &wrong, sighting.truth.in(state_before(*last)));
          mend(state, sighting.truth, sighting.seen, &wrong, sighting.truth.in(state_before(*last)));
        }
      };
      Bits changed = state_before(sighting.step);
      change(changed);
      return parting(rehearsals_.run(state_before(sighting.step), sighting.rest, change),
                     rehearsals_.run(changed, sighting.rest));
    };
    const std::optional<std::size_t> position = part_of(read.discrepancies);
    if (position) {
      narrow(read.discrepancies, [&](const Discrepancy& wrong) { return part_of({wrong}).has_value(); });
    }
    read.changed_in = last_change(sighting.truth, read.discrepancies.front(), *last);
    if (position) {
      find_consequence(read, sighting.rest, std::max(sighting.rest[*position], read.changed_in));
    } else {
      find_refusal(read, sighting.rest);
    }
    return read.acted_in ? std::optional(read) : std::nullopt;
  }

  /// Any change at all makes a write of the old version conflict.
  void find_refusal(OutdatedRead& read, const std::vector<std::size_t>& rest) {
    const auto refused = std::ranges::find_if(rest, [&](std::size_t step) {
      return step > read.changed_in && std::ranges::any_of(at(step).facts, [&](const Fact& fact) {
               return is_refused(fact) && is_same_object(fact.object, read.object);
             });
    });
    if (refused != rest.end()) {
      read.acted_in = *refused;
      read.bearing = Bearing::Refusal;
    }
  }

  const Recording& recording_;
  const ir::Program& program_;
  const Vocabulary& vocabulary_;
  std::vector<StepFacts>& steps_;
  Rehearsals rehearsals_;
};

}  // namespace

void add_hindsight(const Recording& recording, const Vocabulary& vocabulary, const Cast& cast,
                   const std::vector<WatchedStep>& watched, std::vector<StepFacts>& steps) {
  Hindsight hindsight(recording, vocabulary, steps);
  // The end of a long run is the part to spend the rehearsals on.
  for (std::size_t step = steps.size(); step > 0; --step) {
    hindsight.review(step, watched[step].read_bits);
    hindsight.add_undelivered(step, cast);
  }
}

}  // namespace trawl::counterexamples
