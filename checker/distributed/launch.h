// Notices an MPI launcher, and loads the plug-in only then.
#pragma once

#include <optional>

#include "checker/distributed/ranks.h"
#include "checker/interface/options.h"

namespace trawl::checker {

/// Nothing unless a launcher has started this process as one of several. Throws InputError if it has, and
/// there is no plug-in or it belongs to another MPI.
std::optional<Ranks> join_ranks();

/// Where `options` would take all the cores or memory of this machine, gives them this rank's share.
void share_machine(SearchOptions& options);

}  // namespace trawl::checker
