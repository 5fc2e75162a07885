// A stand-in for the kubelets of all nodes. It reports on pods as they do, and runs nothing.
#pragma once

#include <map>

#include "live/control_plane/api.h"

namespace trawl::live {

/// Ready, and with ample room.
Json stand_in_node(int number);

/// Takes each pod one stage further: starts it, having bound it if there is no scheduler, ends it if it runs
/// to completion, or removes it if it is being deleted. Says what it did to which.
std::vector<std::pair<std::string, ObjectId>> tend_pods(Client& client,
                                                        const std::map<std::string, Object>& objects,
                                                        bool has_scheduler);

}  // namespace trawl::live
