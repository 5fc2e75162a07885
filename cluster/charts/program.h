// Runs one of the user's own programs, with no shell.
#pragma once

#include <string>
#include <vector>

namespace trawl::cluster {

/// What it prints. `command` starts with a name to look up in the PATH, and `defaults` are NAME=VALUE for
/// variables that the user may have set otherwise. Throws InputError, with the program's own words, if it
/// fails, or prints or takes more than the limits allow.
std::string output_of(std::vector<std::string> command, std::vector<std::string> defaults = {});

}  // namespace trawl::cluster
