// Facts in words. A clause follows the name of its actor, as in "creates pod-1".
#pragma once

#include <string>
#include <vector>

#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

/// `object` is what to call the fact's object, such as "it". The fault is left out.
std::string clause_of(const Fact& fact, const std::string& object);
std::string clause_of(const Fact& fact);
/// The one clause that says most about a step. Empty if it does nothing.
std::string main_clause(const StepFacts& step);

/// What the reader saw: "no pod-1", "bucket-0 with status.id: none".
std::string sight_text(const OutdatedRead& read);
/// What it missed, and since when: "really status.id is cloud-1 since step 6".
std::string correction_text(const OutdatedRead& read);
/// Whether the reader would have done otherwise, or may have.
bool misleads(const OutdatedRead& read);

/// "status.id: none -> cloud-1, finalizers: {} -> {Cleanup}".
std::string changes_text(const std::vector<Change>& changes);
/// In a list of things: "pv-0 (node: node-0)", "count = 2".
std::string portrait_label(const Portrait& portrait);
/// As a statement: "pv-0 has spec.claim: pvc-0", "count is 2".
std::string portrait_sentence(const Portrait& portrait);
/// "a, b and c".
std::string listed(const std::vector<std::string>& items);

}  // namespace trawl::counterexamples
