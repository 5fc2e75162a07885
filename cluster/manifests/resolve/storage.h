// Resolves the claims that workloads mount, through their storage classes and volumes.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

/// Fills in each member's mounts, and refuses one whose claim never binds. What the input leaves open is
/// guessed, or else added to `omissions`.
void resolve_storage(const Objects& objects, std::vector<Member>& members, Guesses& guesses,
                     std::vector<NotChecked>& omissions, bool shortcuts);

}  // namespace trawl::cluster
