#include "counterexamples/story/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "counterexamples/narrate/phrases.h"
#include "counterexamples/story/clauses.h"

namespace trawl::counterexamples {
namespace {

using Weight = StoryLine::Weight;

constexpr std::size_t most_corrections = 3;

bool is_read(const Fact& fact) {
  return fact.verb == Verb::Get || fact.verb == Verb::List;
}

bool is_about(const Fact& fact, const OutdatedRead& read) {
  return is_read(fact) && fact.object.kind == read.object.kind &&
         (fact.verb == Verb::List || fact.object.key == read.object.key);
}

bool is_stale(const OutdatedRead* read) {
  return read->source != OutdatedRead::Source::Overtaken;
}

Weight weight_of(const OutdatedRead& read) {
  return !misleads(read) ? Weight::Routine : is_stale(&read) ? Weight::Stale : Weight::Plain;
}

/// A read with what was wrong with it. Of its fields, only those that were wrong are shown.
std::string stale_clause(Fact fact, const std::string& object,
                         const std::vector<const OutdatedRead*>& reads) {
  std::vector<std::string> corrections;
  for (const OutdatedRead* read : reads) {
    if (is_stale(read) && corrections.size() < most_corrections) {
      corrections.push_back(correction_text(*read));
    }
  }
  if (const std::vector<Discrepancy>& wrong = reads.front()->discrepancies;
      fact.verb == Verb::Get && wrong.front().form == Discrepancy::Form::Value) {
    fact.fields.clear();
    for (const Discrepancy& each : wrong) {
      fact.fields.push_back({each.field, each.seen});
    }
  }
  return fmt::format("{}, which is stale: {}", clause_of(fact, object), listed(corrections));
}

/// For the reads of which the step itself says nothing. They come before all that it does.
void add_silent_reads(StoryLine& line, const std::vector<const OutdatedRead*>& reads) {
  const bool is_told = line.weight != Weight::Routine;
  std::vector<std::string> clauses;
  for (const OutdatedRead* read : reads) {
    if (is_stale(read)) {
      clauses.push_back(
          fmt::format("sees {} in its cache, which is stale: {}", sight_text(*read), correction_text(*read)));
    } else if (!is_told) {
      clauses.push_back("sees " + sight_text(*read));
    }
    line.weight = std::max(line.weight, weight_of(*read));
  }
  line.clauses.insert(line.clauses.begin(), clauses.begin(), clauses.end());
}

}  // namespace

void add_place(StoryLine& line, const SourceLine& place) {
  const auto is_same = [&](const SourceLine& other) {
    return other.line == place.line && other.file == place.file;
  };
  if (place.line != 0 && std::ranges::none_of(line.places, is_same)) {
    line.places.push_back(place);
  }
}

/// An object that is created just like the last of its kind is not described again.
Fact LineWriter::without_repetition(Fact fact) {
  if (!is_full_ && fact.verb == Verb::Create && fact.effect == Effect::Done) {
    const std::string label = portrait_label({.object = {.kind = fact.object.kind}, .fields = fact.fields});
    if (std::exchange(last_created_[fact.object.kind], label) == label) {
      fact.fields.clear();
    }
  }
  return fact;
}

void LineWriter::add_fact(StoryLine& line, const Fact& fact, const Reads& reads) {
  const bool is_glance =
      is_read(fact) && fact.route == Route::Cache && fact.effect == Effect::Done && fact.fields.empty();
  Weight weight = fact.is_routine || is_glance ? Weight::Routine : Weight::Plain;
  for (const OutdatedRead* read : reads) {
    weight = std::max(weight, weight_of(*read));
  }
  // That is how a model marks a stale read that no variable holds.
  weight = fact.words.starts_with("stale read: ") ? Weight::Stale : weight;
  weight = fact.fault.empty() ? weight : Weight::Fault;
  if (!is_full_ && weight == Weight::Routine) {
    return;
  }
  const bool follows_on = !is_full_ && !fact.object.key.empty() && fact.object.text == reconciled_;
  const std::string object = follows_on ? "it" : fact.object.text;
  reconciled_ = fact.verb == Verb::Begin ? fact.object.text : "";
  std::string clause = std::ranges::any_of(reads, is_stale) ? stale_clause(fact, object, reads)
                                                            : clause_of(without_repetition(fact), object);
  if (!fact.fault.empty()) {
    clause += clause.empty() ? "fault: " + fact.fault : fmt::format(" [fault: {}]", fact.fault);
  }
  line.clauses.push_back(std::move(clause));
  line.weight = std::max(line.weight, weight);
  add_place(line, fact.place);
}

StoryLine LineWriter::line_of(std::size_t number) {
  const StepFacts& step = facts_.steps[number - 1];
  StoryLine line{.first_step = number,
                 .last_step = number,
                 .actor = step.actor.name,
                 .is_in_loop = goes_round(trace_) && number > trace_.loop_start};
  if (const Step& wait = trace_.steps[number - 1]; wait.units != 0) {
    line.clauses = {fmt::format("{}; the clock reads {}", wait_text(wait), wait.clock)};
    for (const Change& change : step.changes) {
      line.clauses.push_back(change.name + " expires");
    }
    return line;
  }
  if (step.actor.is_action && step.begun_in != 0 && !facts_.steps[step.begun_in - 1].action.empty()) {
    line.actor = facts_.steps[step.begun_in - 1].action;
  }
  line.weight = Weight::Routine;
  Reads untold;
  for (const OutdatedRead& read : step.outdated_reads) {
    if (is_full_ ? !read.discrepancies.empty() : misleads(read)) {
      untold.push_back(&read);
    }
  }
  for (const Fact& fact : step.facts) {
    Reads reads;
    const auto is_its = [&](const OutdatedRead* read) { return is_about(fact, *read); };
    std::ranges::copy_if(untold, std::back_inserter(reads), is_its);
    std::erase_if(untold, is_its);
    add_fact(line, fact, reads);
  }
  add_silent_reads(line, untold);
  if (!step.changes.empty() && (is_full_ || !step.is_routine || line.weight != Weight::Routine)) {
    line.clauses.push_back(changes_text(step.changes));
    line.weight = std::max(line.weight, step.is_routine ? Weight::Routine : Weight::Plain);
  }
  const bool is_wordless = std::ranges::all_of(
      step.facts, [](const Fact& fact) { return fact.is_routine || clause_of(fact).empty(); });
  if (is_wordless && !step.action.empty() && !step.actor.is_action && (is_full_ || !line.clauses.empty())) {
    line.clauses.insert(line.clauses.begin(), "runs " + step.action);
  }
  if (is_full_ && line.clauses.empty()) {
    line.clauses = {step.begun_in == number ? "begins, and changes nothing yet" : "changes nothing"};
  }
  if (line.places.empty()) {
    add_place(line, step.place);
  }
  return line;
}

}  // namespace trawl::counterexamples
