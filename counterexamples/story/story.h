// A run in words that need no knowledge of the model. Every format for people is written from this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

struct StoryLine {
  enum class Weight : std::uint8_t { Routine, Plain, Stale, Fault };

  /// The trace's numbers, from 1, of the steps that it tells.
  std::size_t first_step = 0;
  std::size_t last_step = 0;
  /// Empty when time passes.
  std::string actor;
  /// What the actor does, in clauses such as "creates pod-1". There is at least one.
  std::vector<std::string> clauses;
  /// In the user's own files.
  std::vector<SourceLine> places;
  Weight weight = Weight::Plain;
  /// Whether it repeats for ever.
  bool is_in_loop = false;

  /// "4", or "4-6".
  [[nodiscard]] std::string number() const;
  /// The clauses as one sentence.
  [[nodiscard]] std::string text() const;
};

struct Story {
  /// A few sentences. Empty for a run that breaks nothing.
  std::string cause;
  /// What there is at the start. May be empty.
  std::string start;
  /// One for each of the trace's steps, with all that it does.
  std::vector<StoryLine> steps;
  /// The same without what is routine, and with what an actor does in one go on one line. No line spans the
  /// start of a loop. For an unabridged trace it is `steps`.
  std::vector<StoryLine> outline;
  /// What follows the summary of the trace's failure: the values that decide it, who waits, and remarks.
  std::vector<std::string> ending;
};

Story story_of(const Trace& trace, const RunFacts& facts);
Story story_of(const Trace& trace);

}  // namespace trawl::counterexamples
