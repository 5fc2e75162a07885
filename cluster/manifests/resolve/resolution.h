// Sorts the input into what can be searched, what fails before any search, and what would be a guess.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

struct Resolution {
  Cluster cluster;
  /// All that can be searched.
  Group all;
  /// Those that have a refusal. One whose refusal is not certain is in `all` too.
  std::vector<Member> refused;
  std::vector<NotChecked> omissions;
  /// As in ManifestReport.
  std::map<std::string, int> idle;
};

Resolution resolve(const Objects& objects, const ManifestOptions& options, Guesses& guesses);
/// For the apply of `objects` over `old`. Only its cluster and its group are of use: the rest is as `resolve`
/// gives it.
Resolution resolve_change(const Objects& objects, const Objects& old, const ManifestOptions& options,
                          Guesses& guesses);

/// Throws std::invalid_argument for a singleton that names no workload.
void check_singletons(const Objects& objects, const ManifestOptions& options);

}  // namespace trawl::cluster
