// The sentences with which a story opens.
#pragma once

#include <set>
#include <string>

#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

struct Cause {
  std::string text;
  /// Those that it speaks of, and that must so not be folded away.
  std::set<std::size_t> steps;
};

/// The faults of the run; the outdated read that bears most on its end; and the step or the loop that ends
/// it.
Cause cause_of(const Trace& trace, const RunFacts& facts);

}  // namespace trawl::counterexamples
