// What the user's programs are started with: the user's environment, less every way to another cluster.
#pragma once

#include "live/processes/process.h"

namespace trawl::live {

/// Trawl's own, or "" if it is not set.
std::string variable(const char* name);

/// Makes `home`, which has a link to each entry of the user's home but for `.kube`, and puts `kubeconfig`
/// there. So a client that ignores KUBECONFIG still finds this file, and never the user's.
Environment sealed_environment(const std::filesystem::path& home, const std::string& kubeconfig);

/// Replaces each `$(NAME)` of these variables, as Kubernetes does in a container's arguments.
std::vector<std::string> expand_variables(std::vector<std::string> arguments, const Environment& variables);

/// A port on loopback that is free now, and that was not given out lately.
int free_port();
bool is_listening(int port);

/// 128 random bits, in hexadecimal.
std::string random_token();

}  // namespace trawl::live
