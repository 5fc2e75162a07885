// Judges the input once for each thing that its missing facts could be. A rule holds if it passes in every
// trial, gives a finding if it fails in every trial, and is otherwise left open.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "cluster/manifests/judge/judge.h"

namespace trawl::cluster {

struct TrialsResult {
  /// As in the first trial.
  Cluster cluster;
  /// By the position of the workload. One that could not be judged at all is among the omissions instead.
  std::map<std::size_t, Judgement> judgements;
  std::vector<NotChecked> omissions;
  std::map<std::string, int> idle;
};

/// With `old`, it judges the apply of `objects` over those, and nothing else.
TrialsResult try_all(const Objects& objects, const std::vector<scenarios::Rule>& rules,
                     const ManifestOptions& options, const Deciders& deciders, const Objects* old = nullptr);

}  // namespace trawl::cluster
