// Ignore files and baselines, in the format that `trawl manifests` has too.
#pragma once

#include "cluster/ignoring/ignoring.h"
#include "live/sweep/result.h"

namespace trawl::live {

/// Throws InputError.
std::vector<cluster::Excuse> read_excuses(const std::string& path);

/// Marks the findings that they excuse.
void apply_excuses(const std::vector<cluster::Excuse>& excuses, SweepResult& result);

/// For the findings that nothing excuses yet.
std::vector<cluster::Excuse> baseline_excuses(const SweepResult& result);

}  // namespace trawl::live
