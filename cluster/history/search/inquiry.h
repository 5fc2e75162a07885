// Decides one script: first on a healthy cluster, and then with departures.
#pragma once

#include "cluster/history/conform.h"
#include "cluster/history/script/script.h"

namespace trawl::cluster::history {

WorkloadReport inquire(const Script& script, const ConformOptions& options);

}  // namespace trawl::cluster::history
