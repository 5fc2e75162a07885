// The jobs of a sweep: a thread for each, with the calling one watching for a reason to stop.
#pragma once

#include <functional>

#include "live/processes/workspace.h"

namespace trawl::live {

/// Calls `work` with each number below `jobs`, and `watch` several times a second until all are done. The
/// first exception abandons the workspace, which makes the other jobs fail too, and is thrown again here. One
/// that comes after the workspace was abandoned is only a consequence, and is dropped.
void work_together(std::size_t jobs, Workspace& workspace, const std::function<void(std::size_t job)>& work,
                   const std::function<void()>& watch);

}  // namespace trawl::live
