// The JSON reports. Their fields are public: add to them, but never change or remove one.
#pragma once

#include <string>

#include "verify/test.h"

namespace trawl::cli {

/// For `check` and `solve`.
std::string check_json(const verify::CheckReport& report);
std::string test_json(const verify::TestReport& report);

}  // namespace trawl::cli
