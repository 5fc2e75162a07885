#include "counterexamples/story/story.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "counterexamples/narrate/phrases.h"
#include "counterexamples/story/cause.h"
#include "counterexamples/story/clauses.h"
#include "counterexamples/story/lines.h"

namespace trawl::counterexamples {
namespace {

using Weight = StoryLine::Weight;

/// What one actor does in one go shares a line up to this length. After a write the line must stay shorter.
constexpr std::size_t longest_joined_line = 150;
constexpr std::size_t longest_line_after_write = 75;
constexpr std::size_t longest_start = 84;
constexpr std::size_t most_portraits = 12;

class StoryTeller {
 public:
  StoryTeller(const Trace& trace, const RunFacts& facts)
      : trace_(trace), facts_(facts), brief_(trace, facts, LineWriter::Detail::Brief) {}

  Story tell() {
    Story story{.ending = ending()};
    if (trace_.failure.is_violation && (trace_.recording || trace_.facts)) {
      Cause cause = cause_of(trace_, facts_);
      story.cause = std::move(cause.text);
      pinned_ = std::move(cause.steps);
    }
    find_idle_reconciles();
    LineWriter full(trace_, facts_, LineWriter::Detail::Full);
    for (std::size_t step = 1; step <= facts_.steps.size(); ++step) {
      StoryLine& line = story.steps.emplace_back(full.line_of(step));
      line.weight = idle_.contains(at(step).begun_in) ? Weight::Routine : line.weight;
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
    if (story.start.size() > longest_start + fmt::format("{}", fmt::join(facts_.start_notes, "; ")).size()) {
      story.start = start_text(those_that_take_part(story));
    }
    return story;
  }

 private:
  [[nodiscard]] const StepFacts& at(std::size_t step) const { return facts_.steps[step - 1]; }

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
  void find_idle_reconciles() {
    const auto is_event = [](const Fact& fact) {
      return !fact.fault.empty() || (is_write(fact.verb) && fact.effect != Effect::Unchanged) ||
             (fact.verb == Verb::Say && !fact.is_routine && fact.place.line != 0);
    };
    std::size_t last_reconcile = 0;
    for (std::size_t step = 1; step <= facts_.steps.size(); ++step) {
      const StepFacts& facts = at(step);
      if (std::ranges::count(facts.facts, Verb::Begin, &Fact::verb) != 0) {
        last_reconcile = facts.begun_in;
        idle_.insert(last_reconcile);
      }
      if (!facts.changes.empty() || std::ranges::any_of(facts.facts, is_event) || pinned_.contains(step) ||
          (goes_round(trace_) && step > trace_.loop_start)) {
        idle_.erase(facts.begun_in);
      }
    }
    idle_.erase(last_reconcile);
  }

  /// Whether a step is told even if it is routine: the cause speaks of it, or the run breaks something in it.
  [[nodiscard]] bool is_needed(std::size_t step) const {
    const bool ends_in_it = step == facts_.steps.size() && !trace_.loop_start && trace_.waiting.empty();
    return pinned_.contains(step) || (ends_in_it && facts_.deciding_step.value_or(step) == step);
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
        brief_.change_subject();
      }
      StoryLine line = brief_.line_of(step);
      if (line.weight == Weight::Routine || idle_.contains(at(step).begun_in)) {
        if (!is_needed(step)) {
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
  LineWriter brief_;
  /// The steps that the cause speaks of.
  std::set<std::size_t> pinned_;
  /// The reconciles that are folded away, by the steps that begin them.
  std::set<std::size_t> idle_;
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
