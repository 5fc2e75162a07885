// What each reader went by, and whether that was still true.
//
// The code does not say which of the fields that it has read it cares about. So a reader is run again, alone
// and on a state that differs in one field, to see whether it then behaves otherwise.
#pragma once

#include <vector>

#include "counterexamples/story/cast.h"

namespace trawl::counterexamples {

/// Completes the steps' outdated reads and undelivered events, and the fields of their reads.
void add_hindsight(const Recording& recording, const Vocabulary& vocabulary, const Cast& cast,
                   const std::vector<WatchedStep>& watched, std::vector<StepFacts>& steps);

}  // namespace trawl::counterexamples
