// What a result rests on and what weakens it, in words that every format shares.
#pragma once

#include <string>
#include <vector>

#include "verify/replay.h"

namespace trawl::cli {

struct Caveat {
  /// "simplification", "waived", "allowed cut", "cut" or "warning".
  std::string label;
  std::string text;
  /// Null unless it is one.
  const verify::Warning* warning = nullptr;
};

/// They point into the report.
std::vector<Caveat> caveats_of(const verify::CheckReport& report);
std::vector<Caveat> caveats_of(const verify::Omissions& omissions);

/// "Bounds: N = 3, Pod[4]. Faults: crash = 1, no others."
std::string bounds_text(const verify::CheckReport& report);

/// Whether no run that the report speaks of has a fault in it.
bool has_no_faults(const verify::CheckReport& report);

}  // namespace trawl::cli
