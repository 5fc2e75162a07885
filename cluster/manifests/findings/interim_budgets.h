// While a change is applied, the pods of one release can be under the budgets of the other.
#pragma once

#include <map>

#include "cluster/manifests/judge/judge.h"

namespace trawl::cluster {

/// What a node upgrade does at such a time, to each workload that the change from `options.old` alters.
std::map<ObjectName, Judgement> judge_interim_budgets(const Objects& objects,
                                                      std::vector<scenarios::Rule> rules,
                                                      const ManifestOptions& options,
                                                      const Deciders& deciders);

}  // namespace trawl::cluster
