#include "counterexamples/story/story.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "counterexamples/narrate/phrases.h"
#include "counterexamples/story/cause.h"
#include "counterexamples/story/clauses.h"

namespace trawl::counterexamples {
namespace {

using Source = OutdatedRead::Source;
using Weight = StoryLine::Weight;

/// What one actor does in one go shares a line up to this length. After a write the line must stay shorter.
constexpr std::size_t longest_joined_line = 150;
constexpr std::size_t longest_line_after_write = 75;
constexpr std::size_t longest_start = 84;
constexpr std::size_t most_portraits = 12;

bool is_read(const Fact& fact) {
  return fact.verb == Verb::Get || fact.verb == Verb::List;
}

bool is_about(const Fact& fact, const OutdatedRead& read) {
  return is_read(fact) && fact.object.kind == read.object.kind &&
         (fact.verb == Verb::List || fact.object.key == read.object.key);
}

void add_place(StoryLine& line, const SourceLine& place) {
  const auto is_same = [&](const SourceLine& other) {
    return other.line == place.line && other.file == place.file;
  };
  if (place.line != 0 && std::ranges::none_of(line.places, is_same)) {
    line.places.push_back(place);
  }
}

class StoryTeller {
 public:
  StoryTeller(const Trace& trace, const RunFacts& facts) : trace_(trace), facts_(facts) {}

  Story tell() {
    Story story{.ending = ending()};
    if (trace_.failure.is_violation && (trace_.recording || trace_.facts)) {
      Cause cause = cause_of(trace_, facts_);
      story.cause = std::move(cause.text);
      pinned_ = std::move(cause.steps);
    }
    find_busy_actions();
    for (std::size_t step = 1; step <= facts_.steps.size(); ++step) {
      story.steps.push_back(line_of(step, true));
    }
    if (trace_.is_unabridged) {
      story.outline = story.steps;
      story.start = start_text(facts_.start);
      return story;
    }
    const std::size_t loop = goes_round(trace_) ? trace_.loop_start.value_or(0) : facts_.steps.size();
    add_outline(1, loop, story);
    add_outline(loop + 1, facts_.steps.size(), story);
    story.start = start_text(facts_.start);
    if (story.start.size() > longest_start) {
      story.start = start_text(those_that_take_part(story));
    }
    return story;
  }

 private:
  [[nodiscard]] const StepFacts& at(std::size_t step) const { return facts_.steps[step - 1]; }

  [[nodiscard]] bool is_in_loop(std::size_t step) const {
    return goes_round(trace_) && step > trace_.loop_start;
  }

  [[nodiscard]] std::string start_text(const std::vector<Portrait>& shown) const {
    std::vector<std::string> things;
    for (const Portrait& portrait : std::span(shown).first(std::min(shown.size(), most_portraits))) {
      things.push_back(portrait_label(portrait));
    }
    if (facts_.start.size() > things.size()) {
      things.emplace_back("...");
    }
    std::vector<std::string> parts = facts_.start_notes;
    parts.insert(parts.begin(), fmt::format("{}", fmt::join(things, ", ")));
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  /// The variables of the start, and the objects of which there is something to say and that are met again.
  [[nodiscard]] std::vector<Portrait> those_that_take_part(const Story& story) const {
    std::string later = fmt::format("{}", fmt::join(story.ending, " "));
    for (const StoryLine& line : story.outline) {
      later += " " + line.text();
    }
    std::vector<Portrait> kept = facts_.start;
    std::erase_if(kept, [&](const Portrait& portrait) {
      return !portrait.object.kind.empty() &&
             (portrait.fields.empty() || later.find(portrait.object.text) == std::string::npos);
    });
    return kept;
  }

  [[nodiscard]] std::vector<std::string> ending() const {
    std::string values;
    for (const std::string& evidence : facts_.evidence) {
      values += (values.empty() ? "" : values.ends_with(':') ? " " : "; ") + evidence;
    }
    for (const Portrait& portrait : facts_.end) {
      const std::string sentence = portrait_sentence(portrait);
      const bool is_known = std::ranges::any_of(facts_.evidence, [&](const std::string& evidence) {
        return evidence == sentence || (portrait.fields.empty() && !portrait.is_absent &&
                                        evidence.find(portrait.object.text) != std::string::npos);
      });
      if (!is_known && std::cmp_less(&portrait - facts_.end.data(), most_portraits)) {
        values += (values.empty() ? "" : "; ") + sentence;
      }
    }
    if (const std::string given = given_text(facts_.binding, trace_); !given.empty()) {
      values += (values.empty() ? "with " : "; with ") + given;
    }
    std::vector<std::string> lines = {values};
    std::erase(lines, "");
    for (const Waiting& waiting : trace_.waiting) {
      if (!waiting.is_plumbing) {
        lines.push_back(fmt::format("{} does not run: {}", waiting.instance, waiting.reason));
      }
    }
    lines.insert(lines.end(), trace_.remarks.begin(), trace_.remarks.end());
    return lines;
  }

  /// A reconcile that only looks is routine, unless it is the last or repeats for ever.
  void find_busy_actions() {
    const auto is_event = [](const Fact& fact) {
      return !fact.fault.empty() || (is_write(fact.verb) && fact.effect != Effect::Unchanged) ||
             (fact.verb == Verb::Say && !fact.is_routine && fact.place.line != 0);
    };
    std::size_t last_reconcile = 0;
    for (std::size_t step = 1; step <= facts_.steps.size(); ++step) {
      const StepFacts& facts = at(step);
      if (std::ranges::count(facts.facts, Verb::Begin, &Fact::verb) != 0) {
        idle_.insert(last_reconcile = facts.begun_in);
      }
      if (!facts.changes.empty() || std::ranges::any_of(facts.facts, is_event) || pinned_.contains(step) ||
          is_in_loop(step)) {
        idle_.erase(facts.begun_in);
      }
    }
    idle_.erase(last_reconcile);
  }

  /// The clauses for a read, with what was wrong with it.
  static std::string read_text(const Fact& fact, const std::string& object,
                               const std::vector<const OutdatedRead*>& reads) {
    std::vector<std::string> corrections;
    for (const OutdatedRead* read : reads) {
      if (corrections.size() < 3) {
        corrections.push_back(correction_text(*read));
      }
    }
    Fact shown = fact;
    if (const std::vector<Discrepancy>& wrong = reads.front()->discrepancies;
        fact.verb == Verb::Get && wrong.front().form == Discrepancy::Form::Value) {
      shown.fields.clear();
      for (const Discrepancy& each : wrong) {
        shown.fields.push_back({each.field, each.seen});
      }
    }
    return fmt::format("{}, which is stale: {}", clause_of(shown, object), listed(corrections));
  }

  /// An object that is created just like the last of its kind is not described again.
  Fact without_repetition(Fact fact) {
    if (fact.verb == Verb::Create && fact.effect == Effect::Done) {
      const std::string label = portrait_label({.object = {.kind = fact.object.kind}, .fields = fact.fields});
      if (std::exchange(last_created_[fact.object.kind], label) == label) {
        fact.fields.clear();
      }
    }
    return fact;
  }

  void add_fact(StoryLine& line, const Fact& fact, const StepFacts& step, bool is_full,
                std::set<const OutdatedRead*>& told) {
    std::vector<const OutdatedRead*> stale;
    bool is_overtaken = false;
    for (const OutdatedRead& read : step.outdated_reads) {
      if (is_about(fact, read) && !read.discrepancies.empty() && (is_full || misleads(read)) &&
          told.insert(&read).second) {
        is_overtaken = is_overtaken || read.source == Source::Overtaken;
        if (read.source != Source::Overtaken) {
          stale.push_back(&read);
        }
      }
    }
    const bool is_glance = is_read(fact) && fact.route == Route::Cache && fact.effect == Effect::Done &&
                           fact.fields.empty() && stale.empty() && !is_overtaken;
    if (!is_full && (fact.is_routine || is_glance)) {
      return;
    }
    const bool is_same_object = !is_full && !fact.object.key.empty() && fact.object.text == last_object_;
    const std::string object = is_same_object ? "it" : fact.object.text;
    last_object_ = fact.verb == Verb::Begin ? fact.object.text : "";
    std::string clause = stale.empty() ? clause_of(is_full ? fact : without_repetition(fact), object)
                                       : read_text(fact, object, stale);
    if (!fact.fault.empty()) {
      clause += clause.empty() ? "fault: " + fact.fault : fmt::format(" [fault: {}]", fact.fault);
      line.weight = Weight::Fault;
    } else if (std::ranges::any_of(stale, [](const OutdatedRead* read) { return misleads(*read); }) ||
               fact.words.starts_with("stale read: ")) {
      line.weight = std::max(line.weight, Weight::Stale);
    } else if (!fact.is_routine && !is_glance) {
      line.weight = std::max(line.weight, Weight::Plain);
    }
    line.clauses.push_back(std::move(clause));
    add_place(line, fact.place);
  }

  /// For the reads of which the step itself says nothing. They come before all that it does.
  static void add_silent_reads(StoryLine& line, const StepFacts& step, bool is_full,
                               const std::set<const OutdatedRead*>& told) {
    std::vector<std::string> clauses;
    for (const OutdatedRead& read : step.outdated_reads) {
      if (told.contains(&read) || read.discrepancies.empty() || (!is_full && !misleads(read))) {
        continue;
      }
      if (read.source != Source::Overtaken) {
        clauses.push_back(
            fmt::format("sees {} in its cache, which is stale: {}", sight_text(read), correction_text(read)));
        line.weight = std::max(line.weight, misleads(read) ? Weight::Stale : Weight::Routine);
      } else if (line.weight == Weight::Routine) {
        clauses.push_back("sees " + sight_text(read));
      }
    }
    if (line.weight == Weight::Routine && std::ranges::any_of(step.outdated_reads, misleads)) {
      line.weight = Weight::Plain;
    }
    line.clauses.insert(line.clauses.begin(), clauses.begin(), clauses.end());
  }

  /// Unless `is_full`, it leaves out what is routine, and may so have no clauses.
  StoryLine line_of(std::size_t number, bool is_full) {
    const StepFacts& step = at(number);
    StoryLine line{.first_step = number,
                   .last_step = number,
                   .actor = step.actor.name,
                   .is_in_loop = is_in_loop(number)};
    if (const Step& raw = trace_.steps[number - 1]; raw.units != 0) {
      line.clauses = {fmt::format("{}; the clock reads {}", wait_text(raw), raw.clock)};
      for (const Change& change : step.changes) {
        line.clauses.push_back(change.name + " expires");
      }
      return line;
    }
    line.weight = Weight::Routine;
    std::set<const OutdatedRead*> told;
    for (const Fact& fact : step.facts) {
      add_fact(line, fact, step, is_full, told);
    }
    add_silent_reads(line, step, is_full, told);
    const bool is_wordless = std::ranges::all_of(
        step.facts, [](const Fact& fact) { return fact.is_routine || clause_of(fact).empty(); });
    if (!step.changes.empty() && (is_full || !step.is_routine || line.weight != Weight::Routine)) {
      line.clauses.push_back(changes_text(step.changes));
      line.weight = std::max(line.weight, step.is_routine ? Weight::Routine : Weight::Plain);
    }
    if (is_wordless && !step.action.empty() && step.action != step.actor.name &&
        (is_full || !line.clauses.empty())) {
      line.clauses.insert(line.clauses.begin(), "runs " + step.action);
    }
    if (is_full && line.clauses.empty()) {
      line.clauses = {step.begun_in == number ? "begins, and changes nothing yet" : "changes nothing"};
    }
    if (line.places.empty()) {
      add_place(line, step.place);
    }
    if (idle_.contains(step.begun_in)) {
      line.weight = Weight::Routine;
    }
    return line;
  }

  [[nodiscard]] bool can_join(const StoryLine& first, const StoryLine& second) const {
    const bool only_begins = first.first_step == first.last_step &&
                             std::ranges::count(at(first.first_step).facts, Verb::Begin, &Fact::verb) != 0;
    const bool has_written = std::ranges::any_of(at(first.last_step).facts, is_write, &Fact::verb);
    const bool is_short = first.text().size() + second.text().size() <
                          (has_written ? longest_line_after_write : longest_joined_line);
    return at(first.last_step).begun_in == at(second.first_step).begun_in && !first.actor.empty() &&
           (only_begins || (first.weight == Weight::Plain && second.weight == Weight::Plain && is_short));
  }

  /// Adds the lines for a stretch of steps. If all of it is routine, then none of it is left out.
  void add_outline(std::size_t first, std::size_t last, Story& story) {
    std::vector<StoryLine> lines;
    std::optional<StoryLine> wait;
    for (std::size_t step = first; step <= last; ++step) {
      if (lines.empty() || at(lines.back().last_step).begun_in != at(step).begun_in) {
        last_object_.clear();
      }
      StoryLine line = line_of(step, false);
      if (line.weight == Weight::Routine) {
        if (!pinned_.contains(step) &&
            (step != facts_.steps.size() || trace_.loop_start || !trace_.waiting.empty() ||
             facts_.deciding_step.value_or(step) != step)) {
          continue;
        }
        line = story.steps[step - 1];
      }
      // In a loop the clock says little, so there a wait keeps its own line.
      if (line.actor.empty() && !line.is_in_loop) {
        wait = std::move(line);
      } else if (wait) {
        line.clauses.front().insert(0, fmt::format("at time {}, ", trace_.steps[step - 1].clock));
        lines.push_back(std::move(line));
        wait.reset();
      } else if (!lines.empty() && can_join(lines.back(), line)) {
        join(lines.back(), line);
      } else {
        lines.push_back(std::move(line));
      }
    }
    if (wait && !trace_.loop_start) {
      lines.push_back(std::move(*wait));
    }
    const bool must_tell = last == facts_.steps.size() && first <= last;
    if (lines.empty() && must_tell) {
      lines.assign(story.steps.begin() + static_cast<std::ptrdiff_t>(first - 1), story.steps.end());
    }
    std::ranges::move(lines, std::back_inserter(story.outline));
  }

  static void join(StoryLine& line, const StoryLine& next) {
    line.last_step = next.last_step;
    line.weight = std::max(line.weight, next.weight);
    line.clauses.insert(line.clauses.end(), next.clauses.begin(), next.clauses.end());
    for (const SourceLine& place : next.places) {
      add_place(line, place);
    }
  }

  const Trace& trace_;
  const RunFacts& facts_;
  /// The steps that the cause speaks of.
  std::set<std::size_t> pinned_;
  /// The reconciles that are folded away, by the steps that begin them.
  std::set<std::size_t> idle_;
  /// The object whose reconcile the last clause began.
  std::string last_object_;
  /// By kind.
  std::map<std::string, std::string> last_created_;
};

}  // namespace

std::string StoryLine::number() const {
  return first_step == last_step ? std::to_string(first_step) : fmt::format("{}-{}", first_step, last_step);
}

std::string StoryLine::text() const {
  return fmt::format("{}", fmt::join(clauses, "; "));
}

Story story_of(const Trace& trace, const RunFacts& facts) {
  return StoryTeller(trace, facts).tell();
}

Story story_of(const Trace& trace) {
  return story_of(trace, facts_of(trace));
}

}  // namespace trawl::counterexamples
