// The numbered files of a test case for kuttl, as steps.
#pragma once

#include "live/test/test.h"

namespace trawl::live {

bool has_numbered_files(const std::string& folder);

/// Adds the case's steps, and what the suite around it installs first. Throws InputError, also for what kuttl
/// can do and Trawl cannot.
void read_kuttl_case(const std::string& folder, Test& test);

}  // namespace trawl::live
