// What the API server does to a pod or a claim that is created: it fills in defaults, and may then refuse it.
#pragma once

#include <optional>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

/// Gives the workload's pod what its namespace's LimitRanges and its RuntimeClass add, and says why it is
/// then refused, if it is. `position` is the workload's, for `guesses`. Throws InputError for a field that
/// Pod Security needs and that cannot be read.
std::optional<Refusal> admit_pod(Workload& workload, std::size_t position, const Objects& objects,
                                 Guesses& guesses);

/// The objects, with each workload's pod as it is admitted.
Objects with_admitted_pods(Objects objects);

std::optional<Refusal> admit_claim(const Claim& claim, const Objects& objects);

}  // namespace trawl::cluster
