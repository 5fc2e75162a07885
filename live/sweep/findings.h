// From a run that failed to what a report says of it.
#pragma once

#include "live/objects/secrets.h"
#include "live/runs/outcome.h"
#include "live/sweep/result.h"

namespace trawl::live {

/// What is wrong, without the values and the numbers in names, which depend on where the fault fell.
using Symptoms = std::set<std::string>;

Symptoms symptoms_of(const Failure& failure);
/// An earlier fault leaves more undone than a later one, so one set of symptoms may be part of the other.
bool have_one_cause(const Symptoms& one, const Symptoms& other);

/// As an ignore file names it. A loop that leaves the state wrong has two, since either may be seen first.
std::set<std::pair<std::string, ObjectId>> identities_of(const Failure& failure);

/// `outcome` has a failure.
RunFinding finding_of(const Plan& plan, const Outcome& outcome, const Secrets& secrets);

}  // namespace trawl::live
