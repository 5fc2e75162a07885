// What several trials of one workload agree on.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/judge/judge.h"
#include "cluster/manifests/resolve/guesses.h"

namespace trawl::cluster {

struct Trial {
  /// To follow "if": "claim data is ReadWriteOnce".
  std::string supposition;
  Judgement judgement;
};

/// `facts` are those in which the trials differ. A finding that only some trials give becomes an entry of
/// `not_checked`, which names them.
Judgement agreement_of(const std::vector<Trial>& trials, const std::vector<const MissingFact*>& facts);

}  // namespace trawl::cluster
