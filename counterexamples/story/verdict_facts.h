// What a property looks at where it is false.
#pragma once

#include "counterexamples/story/vocabulary.h"

namespace trawl::counterexamples {

/// Fills in the binding, the evidence, the end and the deciding step.
void add_verdict_facts(const Recording& recording, const Witness& witness, const Vocabulary& vocabulary,
                       RunFacts& facts);

}  // namespace trawl::counterexamples
