// A quantifier reads every field of every object, so the bits that a property reads say little. A field is
// shown if another value in it would change what the property makes of the state.
#include "counterexamples/story/verdict_facts.h"

#include <algorithm>

namespace trawl::counterexamples {
namespace {

constexpr std::size_t most_evidence = 12;
constexpr std::size_t most_cells_tried = 48;

struct Judgement {
  model::End end = model::End::Done;
  std::int64_t value = 0;
  std::vector<std::string> explanation;

  bool operator==(const Judgement&) const = default;
};

class VerdictReader {
 public:
  VerdictReader(const Recording& recording, const Witness& witness, const Vocabulary& vocabulary)
      : recording_(recording),
        witness_(witness),
        vocabulary_(vocabulary),
        names_(recording.snapshots[witness.step].names),
        interpreter_(recording.program) {}

  void read(RunFacts& facts) {
    RecordKeeper keeper(recording_.program, names_);
    actual_ = judge(witness_.state, keeper);
    for (const bool is_shown : {true, false}) {
      for (const ir::Variable& variable : recording_.program.variables) {
        if (variable.role == ir::VariableRole::Declared && variable.is_shown == is_shown) {
          std::ranges::for_each(cells_in(whole_of(variable), keeper.read_bits),
                                [&](const StateCell& cell) { consider(cell, facts); });
        }
      }
      if (!facts.end.empty()) {
        break;
      }
    }
    add_evidence(keeper.records, facts);
  }

 private:
  /// That a condition is false adds nothing to the cells that it is about, unless it is so for some binding.
  void add_evidence(const std::vector<NoteRecord>& records, RunFacts& facts) const {
    bool is_bound = false;
    for (const NoteRecord& record : records) {
      const ir::Note& note = *record.note;
      if (note.span.in_library() || note.is_from_library || note.texts.empty()) {
        continue;
      }
      is_bound = is_bound || note.texts.back() == ":";
      const bool is_truth = note.holes.size() == 1 && note.holes.front()->kind == model::TypeKind::Bool;
      if (is_bound || !is_truth || facts.end.empty() || note.texts.front().starts_with("old(")) {
        facts.evidence.push_back(vocabulary_.words(record));
      }
    }
    if (facts.evidence.size() > most_evidence) {
      facts.evidence.resize(most_evidence);
      facts.evidence.emplace_back("and more");
    }
  }

  Judgement judge(const ir::Bits& state, RecordKeeper& keeper) {
    const ir::Property& property = witness_.property;
    const ir::Word* old_state = witness_.old_state.data();
    interpreter_.set_narrator(&keeper);
    const model::Outcome outcome =
        interpreter_.evaluate(property.condition, witness_.binding, state.data(), old_state);
    keeper.records.clear();
    interpreter_.evaluate(property.explanation, witness_.binding, state.data(), old_state);
    interpreter_.set_narrator(nullptr);
    Judgement judgement{outcome.end, outcome.value};
    for (const NoteRecord& record : keeper.records) {
      if (!record.note->texts.empty()) {
        judgement.explanation.push_back(vocabulary_.words(record));
      }
    }
    return judgement;
  }

  bool matters(const ir::Type& type, std::size_t offset) {
    return std::ranges::any_of(variations(witness_.state, type, offset), [&](const ir::Bits& other) {
      RecordKeeper keeper(recording_.program, names_);
      return judge(other, keeper) != actual_;
    });
  }

  /// The last step up to the witness that changed one of these fields, or the cell as a whole.
  [[nodiscard]] std::optional<std::size_t> last_change(const StateCell& cell,
                                                       const Portrait& portrait) const {
    const auto is_shown = [&](const Discrepancy& change) {
      return change.form != Discrepancy::Form::Value ||
             std::ranges::count(portrait.fields, change.field, &NamedValue::name) != 0;
    };
    for (std::size_t step = witness_.step; step > 0; --step) {
      const NamedState& snapshot = recording_.snapshots[step];
      if (!cell.has_same_bits(snapshot.origin, snapshot.state) &&
          std::ranges::any_of(
              discrepancies(vocabulary_.picture(cell, step - 1), vocabulary_.picture(cell, step)),
              is_shown)) {
        return step;
      }
    }
    return std::nullopt;
  }

  void consider(const StateCell& cell, RunFacts& facts) {
    Picture picture = vocabulary_.picture(cell, witness_.state, names_);
    if (cell.variable->mirrors) {
      picture.object = {.text = vocabulary_.cell_name(cell, names_)};
    }
    Portrait portrait{picture.object, picture.is_absent};
    if (picture.is_absent) {
      // Of the identities that nothing has, only one that has just gone is of interest.
      const bool is_spare = !cell.keys.empty() && cell.keys.back().first->kind == model::TypeKind::Symmetric;
      if (is_spare && cell.in(witness_.old_state).is_none()) {
        return;
      }
    } else if (++cells_tried_ > most_cells_tried) {
      return;
    }
    for (const PicturePart& part : picture.parts) {
      const std::size_t offset = cell.offset + part.offset;
      const bool is_opaque = part.path.empty() && variations(witness_.state, *part.type, offset).empty();
      if (!goes_without_saying(picture, part) && (is_opaque || matters(*part.type, offset))) {
        portrait.fields.push_back({part.path, part.text});
      }
    }
    const bool can_be_absent = cell.type->kind == model::TypeKind::Optional;
    if (picture.is_absent || !portrait.fields.empty() ||
        (can_be_absent && matters(*cell.type, cell.offset))) {
      if (const std::optional<std::size_t> step = last_change(cell, portrait)) {
        facts.contributing_steps.insert(*step);
        facts.deciding_step = *facts.contributing_steps.rbegin();
      }
      facts.end.push_back(std::move(portrait));
    }
  }

  const Recording& recording_;
  const Witness& witness_;
  const Vocabulary& vocabulary_;
  const IdentityNames& names_;
  model::Interpreter interpreter_;
  Judgement actual_;
  std::size_t cells_tried_ = 0;
};

}  // namespace

void add_verdict_facts(const Recording& recording, const Witness& witness, const Vocabulary& vocabulary,
                       RunFacts& facts) {
  const ir::Property& property = witness.property;
  for (std::size_t position = 0; position < witness.binding.size(); ++position) {
    facts.binding.push_back({property.parameters.names[position],
                             vocabulary.text(*property.parameters.types[position], witness.binding[position],
                                             recording.snapshots[witness.step].names)});
  }
  if (property.is_built_in() || property.is_stops()) {
    return;
  }
  VerdictReader(recording, witness, vocabulary).read(facts);
  const bool is_momentary =
      property.kind == ir::PropertyKind::Invariant || property.kind == ir::PropertyKind::Step;
  if (is_momentary && witness.step > 0) {
    facts.deciding_step = witness.step;
  }
}

}  // namespace trawl::counterexamples
