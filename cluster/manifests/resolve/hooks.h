// When Helm runs a Job or a Pod that is a hook.
#pragma once

#include <vector>

#include "cluster/manifests/groups/group.h"

namespace trawl::cluster {

/// Whether `helm install` and `helm upgrade` leave it out.
bool is_idle_hook(const Metadata& meta);

/// Sets each member's `stage` and `meets_release`.
void stage_hooks(std::vector<Member>& members);

/// Whether Helm waits for the hook to finish before it installs the other object.
bool is_installed_after(const Metadata& other, const Member& hook);

/// Whether the workload is a hook that has finished for good before its own release creates the other object.
bool never_meets(const Workload& workload, const Metadata& other);

}  // namespace trawl::cluster
