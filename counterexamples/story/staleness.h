#pragma once

#include <algorithm>

#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

/// Whether a read was out of date when it was made, rather than overtaken later.
inline bool is_stale(const OutdatedRead& read) {
  return read.source != OutdatedRead::Source::Overtaken;
}

/// Where no variable holds the old value, a model says so in a note.
inline bool reads_stale(const StepFacts& step) {
  return std::ranges::any_of(step.outdated_reads, is_stale) ||
         std::ranges::any_of(step.facts,
                             [](const Fact& fact) { return fact.words.starts_with("stale read: "); });
}

}  // namespace trawl::counterexamples
