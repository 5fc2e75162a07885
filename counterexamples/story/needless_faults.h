// A shortest run takes any fault that saves it a step, such as a crash that empties a queue.
#pragma once

#include <vector>

#include "counterexamples/narrate/recording.h"
#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

/// Marks the faults for which a small search finds that the property also breaks without them, and without
/// the others that it has marked.
void mark_needless_faults(const Recording& recording, const Witness& witness, std::vector<StepFacts>& steps);

}  // namespace trawl::counterexamples
