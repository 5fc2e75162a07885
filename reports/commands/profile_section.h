#pragma once

#include "reports/contents/report.h"
#include "verify/profile.h"

namespace trawl::reports {

/// Adds the profile in words, and as the field `profile`.
void add_profile(Section& section, const verify::Profile& profile);

}  // namespace trawl::reports
