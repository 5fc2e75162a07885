// Decides one timeline: first on a healthy cluster, and then with departures.
#pragma once

#include "cluster/conform/search/conform.h"
#include "cluster/conform/timeline/timeline.h"

namespace trawl::cluster::conform {

WorkloadReport diagnose(const Timeline& timeline, const ConformOptions& options);

}  // namespace trawl::cluster::conform
