// The words that the reports of `replay`, `explain` and `review` share. The names are public, as JSON values.
#pragma once

#include <string>

#include "verify/review.h"

namespace trawl::cli {

const char* fate_name(verify::Fate fate);
const char* role_name(counterexamples::StepRole role);
const char* change_name(verify::Change change);
/// "still fails", "blocked", "no longer applies", or "unknown" after a limit.
const char* old_trace_outcome(const verify::OldTrace& old);

/// "2 fixed, 1 newly broken".
std::string design_summary(const verify::Design& design);
/// What became of the property: "fixed", "still failing; holds when grace > 3".
std::string change_text(const verify::Design& design, const verify::PropertyChange& change);
/// "violated", "holds within bounds", "violated; holds when grace > 3".
std::string standing_text(const verify::PropertyReport& property);
/// "blocked at step 2, Manager.create: it needs a lease (model.trawl:12)".
std::string old_trace_text(const verify::OldTrace& old);
/// What the exit status of a review stands for, as a sentence.
std::string review_conclusion(const verify::ReviewReport& report);

}  // namespace trawl::cli
