// Admission webhooks that fail closed, and so can keep out the very pods that serve them.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

/// Gives a refusal to each member that serves a webhook, and of which no pod can be made while none runs.
void refuse_webhook_deadlocks(const Objects& objects, std::vector<Member>& members, Guesses& guesses);

}  // namespace trawl::cluster
