// Turns fixes into patches. A patch is offered only after the patched text has been read and judged.
#pragma once

#include "cluster/pipeline/release_input.h"

namespace trawl::cluster {

/// Sets the `diff` of the first few findings. A fix that nothing else has checked is dropped if it gets none.
void add_diffs(const ReleaseInput& input, const ManifestOptions& options, ManifestsResult& result);

}  // namespace trawl::cluster
