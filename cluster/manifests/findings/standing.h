// What a change does to the findings: the rollout from the old release is judged, and the two are compared.
#pragma once

#include "cluster/manifests/judge/trials.h"

namespace trawl::cluster {

/// `outcome` is that of `objects` by themselves. It gains the findings and gaps of the change from
/// `options.old`, and each finding its standing. Returns those that are mended.
std::vector<Finding> judge_change(const Objects& objects, const std::vector<scenarios::Rule>& rules,
                                  const ManifestOptions& options, const Deciders& deciders,
                                  TrialsResult& outcome);

}  // namespace trawl::cluster
